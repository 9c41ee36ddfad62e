import { Link } from "wouter";
import { to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Confirmation, DialogButton } from "../../components/Dialog";
import { Notice, Problem } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { CHANNELS, DIGESTS } from "./AlertForm";
import { EditAlert } from "./EditAlert";

type Alert = Schema<"AlertReport">;

export function labelOf(alert: Alert): string {
  return alert.name || alert.query || "Everything";
}

export function AlertSummary({ alert }: { alert: Alert }) {
  const remove = api.useMutation("delete", "/api/alerts/{alert_id}");
  const pace = alert.briefing
    ? "as the briefing"
    : (DIGESTS[alert.digest_minutes]?.toLowerCase() ?? `every ${alert.digest_minutes} minutes`);
  return (
    <Panel title={labelOf(alert)}>
      <p>
        <code>{alert.query || "*"}</code>
      </p>
      <p className="muted">
        It covers {alert.covers ? alert.covers.join(", ") || "no collection" : "every collection"}.
        {alert.briefing && ` Its briefing is made each day at ${alert.briefing.at} ${alert.briefing.zone}.`}
      </p>
      {alert.note && <Notice>{alert.note}</Notice>}
      {!alert.channels.length && <p className="muted">{CHANNELS.page}.</p>}
      {alert.channels.map(({ id, kind, target, secret, feed }) => (
        <div key={id}>
          <p className="muted">
            {CHANNELS[kind]}
            {target && ` to ${target}, ${pace}`}.
          </p>
          {secret && <Secret label="Signing secret" value={secret} />}
          {feed && <Secret label="Feed address" value={feed} />}
        </div>
      ))}
      <Problem error={alert.trouble} />
      <div className="row tight">
        <Link href={to.alert(alert.id)} className="button small">
          Matches
        </Link>
        <Link href={to.search(alert.query)} className="button small">
          Search
        </Link>
        <DialogButton icon="pen" label="Edit" title={`Edit the alert ${labelOf(alert)}`} className="small">
          {(close) => <EditAlert alert={alert} onDone={close} />}
        </DialogButton>
        <DialogButton icon="bin" label="Delete" title={`Delete the alert ${labelOf(alert)}`} className="quiet small">
          {() => (
            <Confirmation
              verb="Delete the alert"
              action={remove}
              onConfirm={() => remove.mutate({ params: { path: { alert_id: alert.id } } })}
            >
              It stops firing, and its list of matches goes with it. No document is deleted.
            </Confirmation>
          )}
        </DialogButton>
      </div>
    </Panel>
  );
}

function Secret({ label, value }: { label: string; value: string }) {
  return (
    <details>
      <summary className="muted">{label}</summary>
      <code>{value}</code>
    </details>
  );
}
