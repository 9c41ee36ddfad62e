/** The address of each view. The address bar holds a view's whole state. */
import { navigate, useSearch } from "wouter/use-browser-location";

type Parameters = Record<string, string | undefined>;

/** Whom to screen, in which period, and in which documents. */
export interface Screening {
  names?: string[];
  list?: string;
  during?: string;
  q?: string;
}

function address(path: string, parameters: Record<string, string | string[] | undefined>): string {
  const given = Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter((pair): pair is [string, string] => Boolean(pair[1]));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const to = {
  search: (q: string, others: Parameters = {}) => address("/search", { ...others, q }),
  ask: (question: string, others: Parameters = {}) => address("/ask", { ...others, question }),
  document: (id: string) => `/documents/${encodeURIComponent(id)}`,
  story: (id: string) => `/stories/${encodeURIComponent(id)}`,
  entity: (name: string) => address("/entity", { name }),
  watchlist: (list: string) => address("/watchlists", { list }),
  alert: (alert?: string, briefing?: string) => address("/alerts", { alert, briefing }),
  screening: ({ names, ...rest }: Screening) => address("/screening", { names: names?.join("\n"), ...rest }),
  screeningReport: ({ names, ...rest }: Screening, format: string) =>
    address("/api/screen/report", { name: names, ...rest, format }),
  export: (q: string, format: string) => address("/api/export", { q, format }),
};

/** The address's parameters, and a function that changes some of them. */
export function useParameters(): [Parameters, (changes: Parameters) => void] {
  const parameters = Object.fromEntries(new URLSearchParams(useSearch()));
  return [parameters, (changes) => navigate(address(location.pathname, { ...parameters, ...changes }))];
}

/** A document's own URL is untrusted, and becomes a link only if it is a web address. */
export function isWebAddress(url: string | null): url is string {
  return /^https?:\/\//i.test(url ?? "");
}
