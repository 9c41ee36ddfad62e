/** What a view shows while it waits, when it fails, and when it has nothing. */
import type { ReactNode } from "react";
import { isPassing } from "../api/client";
import { Icon, type IconName } from "./Icon";

interface Fetching<Data> {
  data: Data | undefined;
  error: unknown;
  refetch: () => unknown;
}

export function Loaded<Data>({ query, children }: { query: Fetching<Data>; children: (data: Data) => ReactNode }) {
  // During an outage, what was fetched before is still worth reading.
  if (query.data !== undefined && (!query.error || isPassing(query.error))) return children(query.data);
  if (!query.error) return <Waiting />;
  return (
    <Problem error={query.error}>
      {isPassing(query.error) && (
        <button type="button" onClick={() => query.refetch()}>
          Try again
        </button>
      )}
    </Problem>
  );
}

export function Waiting() {
  return (
    <div className="waiting" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Problem({ error, children }: { error: unknown; children?: ReactNode }) {
  if (!error) return null;
  return (
    <div className="notice bad" role="alert">
      <Icon name="warning" />
      <p>{error instanceof Error ? error.message : String(error)}</p>
      {children}
    </div>
  );
}

export function Notice({ children }: { children: ReactNode }) {
  return (
    <div className="notice" role="status">
      <p>{children}</p>
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}
