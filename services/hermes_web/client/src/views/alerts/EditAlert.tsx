import { useState } from "react";
import { api, type Schema } from "../../api/client";
import { AlertForm, type Draft, newChannels } from "./AlertForm";

export function EditAlert({ alert, onDone }: { alert: Schema<"AlertReport">; onDone: () => void }) {
  // The alert is polled. What counts as changed is judged against it as it was when the form opened.
  const [initial] = useState<Draft>({
    name: alert.name,
    query: alert.query,
    digest_minutes: alert.digest_minutes,
    briefing: alert.briefing,
    rows: alert.channels.map(({ id, kind, target }) => ({ key: id, id, kind, target: target ?? "" })),
  });
  const edit = api.useMutation("patch", "/api/alerts/{alert_id}", { onSuccess: onDone });
  const save = (draft: Draft) => {
    const body = changes(initial, draft);
    if (Object.keys(body).length) edit.mutate({ params: { path: { alert_id: alert.id } }, body });
    else onDone();
  };
  return <AlertForm initial={initial} action={edit} onSave={save} />;
}

/** Only what differs is sent, so that what someone else changed meanwhile stays. */
function changes({ rows: saved, ...before }: Draft, { rows, ...after }: Draft) {
  const fields = Object.entries(after).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof typeof before]),
  );
  const added = newChannels(rows);
  const removed = saved.filter((row) => !rows.some(({ id }) => id === row.id)).map(({ key }) => key);
  const moved = rows.filter((row) => saved.some(({ id, target }) => id === row.id && target !== row.target));
  return {
    ...(Object.fromEntries(fields) as Partial<typeof after>),
    ...(added.length > 0 && { add_channels: added }),
    ...(removed.length > 0 && { remove_channels: removed }),
    ...(moved.length > 0 && { targets: Object.fromEntries(moved.map(({ id, target }) => [id, target])) }),
  };
}
