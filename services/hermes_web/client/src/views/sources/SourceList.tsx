import { api, type Schema } from "../../api/client";
import { POLL_MILLISECONDS } from "../../api/live";
import { Confirmation, DialogButton } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { fromNow, plural } from "../../text/format";

type Source = Schema<"Report">;

const STATES: Record<Source["state"], [words: string, colour: string]> = {
  new: ["New", "accent"],
  ok: ["Healthy", "good"],
  silent: ["Silent", "time"],
  idle: ["Not being followed", "time"],
  failing: ["Failing", "bad"],
};

export function SourceList() {
  const sources = api.useQuery("get", "/api/sources", {}, { refetchInterval: POLL_MILLISECONDS });
  return (
    <Panel title="Sources">
      <Loaded query={sources}>
        {(all) =>
          all.length ? (
            <ul className="divided close">
              {all.map((source) => (
                <SourceRow key={source.id} source={source} />
              ))}
            </ul>
          ) : (
            <p className="muted">
              No source is followed yet. Mailboxes, folders and social accounts are added with{" "}
              <code>hermes source add</code>.
            </p>
          )
        }
      </Loaded>
    </Panel>
  );
}

function SourceRow({ source }: { source: Source }) {
  const remove = api.useMutation("delete", "/api/sources/{source_id}");
  const [state, colour] = STATES[source.state];
  return (
    <li className="spread">
      <div className="headline">
        <div className="row">
          <strong>{source.name}</strong>
          <span className={`badge ${colour}`}>{state}</span>
        </div>
        <div className="byline">
          {source.target !== source.name && <span>{source.target}</span>}
          <span>{plural(source.items, "item")}</span>
          {source.last_success && <span>Last read {fromNow(source.last_success)}</span>}
          {source.next_visit && Date.parse(source.next_visit) > Date.now() && (
            <span>Next {fromNow(source.next_visit)}</span>
          )}
          {source.collection && <span>Into {source.collection}</span>}
        </div>
        {source.error && <small className="toned bad">{source.error}</small>}
        {source.warning && <small className="toned time">{source.warning}</small>}
      </div>
      <DialogButton icon="close" label="Remove" title={`Stop following ${source.name}`} className="quiet small">
        {() => (
          <Confirmation
            verb="Stop following"
            action={remove}
            onConfirm={() => remove.mutate({ params: { path: { source_id: source.id } } })}
          >
            Nothing more is read from it. Its documents stay.
          </Confirmation>
        )}
      </DialogButton>
    </li>
  );
}
