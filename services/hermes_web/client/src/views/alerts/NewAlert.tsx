import { useState } from "react";
import { useLocation } from "wouter";
import { to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { DialogButton } from "../../components/Dialog";
import { Field, Form, Select } from "../../components/Form";

type Channel = Schema<"AlertReport">["channel"];

export const CHANNELS: Record<Channel, string> = {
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

export function NewAlertButton({
  query = "",
  name = "",
  className,
}: {
  query?: string;
  name?: string;
  className?: string;
}) {
  return (
    <DialogButton icon="bell" label="Create alert" className={className}>
      {(close) => <AlertForm query={query} name={name} onDone={close} />}
    </DialogButton>
  );
}

function AlertForm({ query, name, onDone }: { query: string; name: string; onDone: () => void }) {
  const [, navigate] = useLocation();
  const [channel, setChannel] = useState<Channel>("page");
  const [digest, setDigest] = useState("0");
  const isSent = channel === "email" || channel === "webhook";
  const add = api.useMutation("post", "/api/alerts", {
    onSuccess({ id }) {
      onDone();
      navigate(to.alert(id));
    },
  });
  const submit = (field: (name: string) => string) =>
    add.mutate({
      body: {
        query: field("query"),
        name: field("name"),
        channel,
        ...(isSent && { target: field("target"), digest_minutes: Number(digest) }),
      },
    });
  return (
    <Form verb="Save alert" action={add} onSubmit={submit}>
      <p className="muted">
        It fires once for each new story that matches, and again if the story gains an event or its tone turns.
      </p>
      <Field
        label="Name"
        name="name"
        defaultValue={Array.from(name).slice(0, 100).join("")}
        maxLength={100}
        placeholder="Optional"
        data-first
      />
      <Field label="Query" name="query" defaultValue={query} placeholder="Everything" spellCheck={false} />
      <Select label="Tell me" options={CHANNELS} value={channel} onChange={setChannel} />
      {channel === "email" && <Field label="E-mail address" name="target" type="email" required />}
      {channel === "webhook" && (
        <Field label="Webhook address" name="target" type="url" placeholder="https://" required />
      )}
      {isSent && <Select label="How often" options={DIGESTS} value={digest} onChange={setDigest} />}
    </Form>
  );
}
