/** New documents appear without a reload. The query library polls only while the tab is visible. */
import { useEffect, useRef } from "react";
import { api, cache } from "./client";

export const POLL_MILLISECONDS = 4000;

/** Marks a query that is fetched again when documents arrive. */
export const LIVE = { meta: { live: true } };

/** Polls the number of documents, and refreshes the live queries when it changes. */
export function useLiveCounts() {
  const counts = api.useQuery("get", "/api/counts", {}, { refetchInterval: POLL_MILLISECONDS });
  const seen = useRef(counts.data);
  useEffect(() => {
    if (seen.current && seen.current !== counts.data) {
      cache.invalidateQueries({ predicate: (query) => Boolean(query.meta?.live) }, { cancelRefetch: false });
    }
    seen.current = counts.data;
  }, [counts.data]);
  return counts;
}
