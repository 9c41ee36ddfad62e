import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { http, type Schema } from "../api/client";
import { LIVE } from "../api/live";
import type { operations } from "../api/schema";
import { DocumentList } from "./Documents";
import { Loaded, Problem } from "./Loaded";

type Request = NonNullable<operations["search"]["parameters"]["query"]>;

export type Sort = NonNullable<Request["sort"]>;

interface ResultsProps extends Request {
  /** What stands for an empty list. */
  empty?: ReactNode;
  list?: (cards: Schema<"Card">[]) => ReactNode;
}

/** A query's documents, a page at a time. */
export function Results({ empty, list = (cards) => <DocumentList cards={cards} />, ...request }: ResultsProps) {
  const key = JSON.stringify(request);
  const [paged, setPaged] = useState<string>();
  const results = useInfiniteQuery({
    // Once the reader is past the first page, new documents would move the list under their eyes.
    ...(paged === key ? { refetchOnWindowFocus: false } : LIVE),
    queryKey: ["results", key],
    initialPageParam: undefined as string | undefined,
    queryFn: async ({ pageParam: cursor, signal }) =>
      (await http.GET("/api/search", { params: { query: { ...request, cursor } }, signal })).data,
    getNextPageParam: (page) => page?.next,
  });
  const moreError = results.isFetchNextPageError ? results.error : null;
  return (
    <Loaded query={{ data: results.data, error: moreError ? null : results.error, refetch: results.refetch }}>
      {({ pages }) => (
        <>
          {pages[0]?.total ? list(pages.flatMap((page) => page?.results ?? [])) : empty}
          <Problem error={moreError} />
          {results.hasNextPage && (
            <button
              type="button"
              aria-busy={results.isFetchingNextPage}
              onClick={() => {
                setPaged(key);
                moreError ? results.refetch() : results.fetchNextPage();
              }}
            >
              {moreError ? "Load the list again" : "More documents"}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
