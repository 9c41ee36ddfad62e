import { api } from "../../api/client";
import { POLL_MILLISECONDS } from "../../api/live";
import { When } from "../../components/Chips";
import { Confirmation, DialogButton } from "../../components/Dialog";
import { Icon } from "../../components/Icon";
import { Loaded, Problem } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { number, plural } from "../../text/format";

const MOST_SHOWN = 20;

export function Failures({ total }: { total: number }) {
  const letters = api.useQuery(
    "get",
    "/api/failed",
    { params: { query: { limit: MOST_SHOWN } } },
    { refetchInterval: POLL_MILLISECONDS },
  );
  const retry = api.useMutation("post", "/api/failed/retry");
  const clear = api.useMutation("delete", "/api/failed");
  const retryButton = (label: string, id?: string) => (
    <button
      type="button"
      className="small"
      disabled={retry.isPending}
      onClick={() => retry.mutate({ params: { query: { id } } })}
    >
      <Icon name="retry" />
      {label}
    </button>
  );
  const all = (
    <div className="row">
      {retryButton("Retry all")}
      <DialogButton icon="bin" label="Discard all" className="small">
        {() => (
          <Confirmation verb={`Discard ${plural(total, "failure")}`} action={clear} onConfirm={() => clear.mutate({})}>
            The failed items are erased, and can no longer be retried.
          </Confirmation>
        )}
      </DialogButton>
    </div>
  );
  const [again, ...others] = retry.data?.failed ?? [];
  return (
    <Panel title="Failures" extra={all}>
      <Problem
        error={
          retry.error ??
          (again && `${again.origin}${others.length ? ` and ${others.length} more` : ""} failed again: ${again.cause}`)
        }
      />
      <Loaded query={letters}>
        {(found) => (
          <ul className="divided close">
            {found.map((letter) => (
              <li key={letter.id} className="spread">
                <div className="headline">
                  <strong>{letter.origin}</strong>
                  <span>{letter.cause}</span>
                  <div className="byline">
                    <span>In the {letter.stage} stage</span>
                    <When at={letter.failed} />
                  </div>
                </div>
                {retryButton("Retry", letter.id)}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {total > MOST_SHOWN && (
        <small>
          The newest {MOST_SHOWN} of {number(total)}. <code>hermes failed</code> lists them all.
        </small>
      )}
    </Panel>
  );
}
