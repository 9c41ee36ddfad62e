import { useLocation } from "wouter";
import { to } from "../../addresses";
import { api } from "../../api/client";
import { DialogButton } from "../../components/Dialog";
import { AlertForm, newChannels } from "./AlertForm";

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
      {(close) => <NewAlert query={query} name={Array.from(name).slice(0, 100).join("")} onDone={close} />}
    </DialogButton>
  );
}

function NewAlert({ query, name, onDone }: { query: string; name: string; onDone: () => void }) {
  const [, navigate] = useLocation();
  const add = api.useMutation("post", "/api/alerts", {
    onSuccess({ id }) {
      onDone();
      navigate(to.alert(id));
    },
  });
  return (
    <AlertForm
      initial={{ query, name, digest_minutes: 0, briefing: null, rows: [{ key: 0, kind: "page", target: "" }] }}
      action={add}
      onSave={({ rows, ...fields }) => add.mutate({ body: { ...fields, channels: newChannels(rows) } })}
    />
  );
}
