/** Which matches this browser has not shown yet. */
import { useEffect, useState, useSyncExternalStore } from "react";
import { useAccount } from "../../api/account";
import { api, type Schema } from "../../api/client";

const POLL_MILLISECONDS = 30_000;

function useSeenKey(): string {
  return `matches seen by ${useAccount().user.name}`;
}

function onStorage(listener: () => void) {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

export function useUnreadMatches(): number {
  const key = useSeenKey();
  const seen = useSyncExternalStore(onStorage, () => Number(localStorage.getItem(key)));
  const { data = [] } = api.useQuery("get", "/api/matches", {}, { refetchInterval: POLL_MILLISECONDS });
  return data.filter((match) => Date.parse(match.found) > seen).length;
}

/** Marks the matches as seen. Gives a test of whether one was new when the view opened. */
export function useSeeing(matches: Schema<"Match">[] | undefined): (match: Schema<"Match">) => boolean {
  const key = useSeenKey();
  const [before] = useState(() => Number(localStorage.getItem(key)));
  const newest = matches?.[0]?.found;
  useEffect(() => {
    if (!newest) return;
    localStorage.setItem(key, String(Date.parse(newest)));
    // The browser tells only the other tabs.
    dispatchEvent(new StorageEvent("storage"));
  }, [key, newest]);
  return (match) => Date.parse(match.found) > before;
}
