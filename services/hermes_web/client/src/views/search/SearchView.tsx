import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "wouter";
import { to, useParameters } from "../../addresses";
import { useIsAdmin } from "../../api/account";
import { api, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { TimelineChart } from "../../charts/TimelineChart";
import { chosen } from "../../components/Form";
import { Loaded, Notice } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { Passages } from "../../components/Passages";
import { QueryActions } from "../../components/QueryActions";
import { Results } from "../../components/Results";
import { plural } from "../../text/format";
import { DeleteMatches } from "./DeleteMatches";
import { Facets } from "./Facets";
import { NoMatches, SyntaxButton } from "./Guidance";
import { FilterChips, SORTS, Toolbar } from "./Toolbar";

export function SearchView() {
  const [parameters] = useParameters();
  const isAdmin = useIsAdmin();
  const q = parameters.q ?? "";
  const overview = api.useQuery(
    "get",
    "/api/search",
    { params: { query: { q, limit: 1, sort: "newest", facets: true } } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const total = overview.data?.total;
  const actions = (
    <>
      <SyntaxButton />
      {overview.data && <QueryActions query={q} />}
      {isAdmin && q.trim() && Boolean(total) && <DeleteMatches query={q} />}
    </>
  );
  return (
    <Page
      title={total === undefined ? "Search" : plural(total, "document")}
      above={q ? "Search" : "Everything"}
      actions={actions}
    >
      <FilterChips query={q} />
      <Loaded query={overview}>{(page) => <Matches q={q} overview={page} />}</Loaded>
    </Page>
  );
}

function Matches({ q, overview }: { q: string; overview: Schema<"SearchPage"> }) {
  const [parameters] = useParameters();
  const address = (query: string) => to.search(query, parameters);
  const sort = chosen(SORTS, parameters.sort, "relevance");
  const fold = parameters.fold !== "no";
  const notices = (
    <>
      {overview.warning && <Notice>{overview.warning}</Notice>}
      {overview.notes.map((note) => (
        <p key={note} className="muted" role="status">
          {note}
        </p>
      ))}
      {overview.unjudged > 0 && (
        <Notice>This leaves out {plural(overview.unjudged, "document")} in a language whose tone is not judged.</Notice>
      )}
    </>
  );
  if (!overview.total) {
    return (
      <>
        {notices}
        {overview.passages.length > 0 ? (
          <Panel title="No document has all the words" extra={<Link href={to.ask(q)}>Ask it as a question</Link>}>
            <p className="muted">These passages have most of them.</p>
            <Passages passages={overview.passages} />
          </Panel>
        ) : (
          <NoMatches query={q} suggestions={overview.suggestions} />
        )}
      </>
    );
  }
  return (
    <Columns
      side={
        <Facets facets={overview.facets ?? {}} entitiesSince={overview.entities_since} query={q} address={address} />
      }
    >
      {notices}
      {overview.timeline && overview.timeline.points.length > 1 && (
        <div className="panel">
          <TimelineChart timeline={overview.timeline} address={address} />
        </div>
      )}
      <Panel title="Results" extra={<Toolbar query={q} sort={sort} fold={fold} />}>
        <Results q={q} sort={sort} fold={fold} />
      </Panel>
    </Columns>
  );
}
