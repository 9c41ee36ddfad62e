import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import type { Readable } from "openapi-typescript-helpers";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = Readable<components["schemas"][Name]>;
export type Tone = Schema<"Sentiment">["label"];

const ACCOUNT = ["get", "/api/me"];

class Failure extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const http = createFetchClient<paths>({ headers: { "X-Requested-With": "Hermes" } });
http.use({
  async onResponse({ response }) {
    if (response.ok) return;
    const problem: Partial<Schema<"Problem">> = await response.json().catch(() => ({}));
    throw new Failure(problem.error ?? `Hermes answered with the error ${response.status}.`, response.status);
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : new Failure("Hermes cannot be reached.", 0)),
});

export const api = createQueryClient(http);

/** Marks a request that changes nothing, or after which the view is left. */
export const NO_REFRESH = { meta: { refresh: false } };

export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, where it can be reached with no network.
    queries: { retry: (attempts, error) => attempts < 2 && isPassing(error), networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      if (isSignedOut(error) && query.queryKey[1] !== ACCOUNT[1]) cache.invalidateQueries({ queryKey: ACCOUNT });
    },
  }),
  mutationCache: new MutationCache({
    // Any change may show in any view. Only what is on the screen is fetched again.
    onSuccess: (_data, _variables, _result, mutation) =>
      mutation.meta === NO_REFRESH.meta ? undefined : cache.invalidateQueries(),
  }),
});

/** Options that send a file as the request's body. */
export function upload(file: File) {
  return { body: file.name, bodySerializer: () => file, headers: { "Content-Type": "application/octet-stream" } };
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof Failure && error.status === 401;
}

/** Whether trying again may help. */
export function isPassing(error: unknown): boolean {
  return error instanceof Failure && (error.status === 0 || error.status >= 500);
}
