import { useId, useState } from "react";
import type { Schema } from "../../api/client";
import { RemoveButton } from "../../components/Chips";
import { Checkbox, Field, Form, Select } from "../../components/Form";
import { Icon } from "../../components/Icon";
import "./alerts.css";

type Kind = Schema<"AlertReport">["channel"];

export const CHANNELS: Record<Kind, string> = {
  page: "In this page",
  email: "By e-mail",
  webhook: "By signed webhook",
  feed: "As a private Atom feed",
};

export const DIGESTS: Record<string, string> = {
  0: "At once",
  60: "As an hourly digest",
  1440: "As a daily digest",
  10080: "As a weekly digest",
};

const MOST_CHANNELS = 10;

/** A channel in the form. One that is saved has an `id`, and its `target` is masked until it is typed again. */
export interface Row {
  key: number;
  id?: number;
  kind: Kind;
  target: string;
}

export interface Draft {
  name: string;
  query: string;
  digest_minutes: number;
  briefing: Schema<"Schedule"> | null;
  rows: Row[];
}

export function newChannels(rows: Row[]): Schema<"NewChannel">[] {
  return rows.flatMap(({ id, kind, target }) =>
    id !== undefined || kind === "page" ? [] : [{ kind, target: kind === "feed" ? null : target }],
  );
}

interface AlertFormProps {
  initial: Draft;
  action: { isPending: boolean; error: unknown };
  onSave: (draft: Draft) => void;
}

export function AlertForm({ initial, action, onSave }: AlertFormProps) {
  const [rows, setRows] = useState(initial.rows);
  const [digest, setDigest] = useState(String(initial.digest_minutes));
  const [isBriefed, setBriefed] = useState(initial.briefing !== null);
  const digests = { [initial.digest_minutes]: `Every ${initial.digest_minutes} minutes`, ...DIGESTS };
  const add = () =>
    setRows([...rows, { key: Math.max(0, ...rows.map(({ key }) => key)) + 1, kind: "email", target: "" }]);
  return (
    <Form
      verb="Save alert"
      action={action}
      onSubmit={(field) =>
        onSave({
          name: field("name"),
          query: field("query"),
          digest_minutes: Number(digest),
          briefing: isBriefed ? { at: field("at"), zone: field("zone") } : null,
          rows,
        })
      }
    >
      <p className="muted">
        It fires once for each new story or matter of a party, and again when a matter reaches a new stage.
      </p>
      <Field label="Name" name="name" defaultValue={initial.name} maxLength={100} placeholder="Optional" data-first />
      <Field label="Query" name="query" defaultValue={initial.query} placeholder="Everything" spellCheck={false} />
      {rows.map((row, at) => (
        <ChannelFields
          key={row.key}
          row={row}
          number={at + 1}
          onChange={(changed) => setRows(rows.with(at, changed))}
          onRemove={() => setRows(rows.toSpliced(at, 1))}
        />
      ))}
      {rows.length < MOST_CHANNELS && (
        <div>
          <button type="button" className="small" onClick={add}>
            <Icon name="plus" />
            Add a channel
          </button>
        </div>
      )}
      <Checkbox label="Send a daily briefing, in place of each match" on={isBriefed} onChange={setBriefed} />
      {isBriefed && <ScheduleFields initial={initial.briefing} />}
      {!isBriefed && rows.some(({ kind }) => kind === "email" || kind === "webhook") && (
        <Select label="How often" options={digests} value={digest} onChange={setDigest} />
      )}
    </Form>
  );
}

function ScheduleFields({ initial }: { initial: Draft["briefing"] }) {
  const zones = useId();
  return (
    <div className="schedule">
      <Field label="At" name="at" type="time" defaultValue={initial?.at.padStart(5, "0") ?? "07:00"} required />
      <Field
        label="Time zone"
        name="zone"
        list={zones}
        defaultValue={initial?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
        required
      />
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </div>
  );
}

interface ChannelFieldsProps {
  row: Row;
  number: number;
  onChange: (row: Row) => void;
  onRemove: () => void;
}

function ChannelFields({ row, number, onChange, onRemove }: ChannelFieldsProps) {
  const isSaved = row.id !== undefined;
  const address = (label: string, type: string) => (
    <Field
      label={label}
      type={type}
      value={row.target}
      onChange={(event) => onChange({ ...row, target: event.target.value })}
      hint={row.target.includes("***") ? "Its secret is hidden. To change it, type the whole address." : undefined}
      required
    />
  );
  return (
    <fieldset className="channel" aria-label={`Channel ${number}`}>
      <div className="form">
        {!isSaved && (
          <Select
            label="Tell me"
            options={CHANNELS}
            value={row.kind}
            onChange={(kind) => onChange({ ...row, kind, target: "" })}
          />
        )}
        {row.kind === "email" && address("E-mail address", "email")}
        {row.kind === "webhook" && address("Webhook address", "url")}
        {row.kind === "feed" && isSaved && <p>{CHANNELS.feed}. It keeps its address.</p>}
      </div>
      <RemoveButton label={`Remove channel ${number}`} onClick={onRemove} />
    </fieldset>
  );
}
