import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { to, useParameters } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { POLL_MILLISECONDS } from "../../api/live";
import { When } from "../../components/Chips";
import { Empty, Loaded } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { capitalised } from "../../text/format";
import { StageBadge } from "../screening/Matters";
import { AlertSummary, labelOf } from "./AlertSummary";
import { Briefings, WholeBriefing } from "./Briefings";
import { NewAlertButton } from "./NewAlert";
import { useSeeing } from "./unread";

type Alert = Schema<"AlertReport">;

const PAGE = 50;
const MOST_SHOWN = 450; // The route gives at most 500.
const POLLED = { refetchInterval: POLL_MILLISECONDS };

export function AlertsView() {
  const [{ alert: wanted, briefing }] = useParameters();
  const alerts = api.useQuery("get", "/api/alerts", {}, POLLED);
  return (
    <Page
      title="Alerts"
      below="What your standing queries have found."
      actions={<NewAlertButton className="primary" />}
    >
      <Loaded query={alerts}>
        {(all) =>
          all.length ? (
            <Columns side={all.toReversed().map((alert) => <AlertSummary key={alert.id} alert={alert} />)}>
              {briefing && <WholeBriefing id={briefing} />}
              {all
                .filter((alert) => (wanted ? alert.id === wanted : alert.briefing))
                .map((alert) => (
                  <Briefings key={`briefings ${alert.id}`} alert={alert} />
                ))}
              <Matches key={wanted} alerts={all} only={all.find(({ id }) => id === wanted)} />
            </Columns>
          ) : (
            <div className="panel">
              <Empty icon="bell" title="No alerts yet">
                Any search, entity, story or watchlist can become an alert.{" "}
                <Link href="/search">Start with a search.</Link>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Matches({ alerts, only }: { alerts: Alert[]; only?: Alert }) {
  const [limit, setLimit] = useState(PAGE);
  const matches = api.useQuery(
    "get",
    "/api/matches",
    { params: { query: { alert: only?.id, limit: limit + 1 } } },
    { ...POLLED, placeholderData: keepPreviousData },
  );
  const isNew = useSeeing(only ? undefined : matches.data);
  const everything = only && (
    <Link href={to.alert()} className="count">
      Show all alerts’ matches
    </Link>
  );
  return (
    <Panel title={only ? `Matches for ${labelOf(only)}` : "Matches"} extra={everything}>
      <Loaded query={matches}>
        {(found) =>
          found.length ? (
            <ul className="divided">
              {found.slice(0, limit).map((match) => (
                <Match
                  key={match.id}
                  match={match}
                  alert={alerts.find(({ id }) => id === match.alert)}
                  isNew={isNew(match)}
                />
              ))}
            </ul>
          ) : (
            <Empty icon="clock" title="Nothing yet">
              An alert watches the documents that arrive after it was made. Its matches appear here by themselves.
            </Empty>
          )
        }
      </Loaded>
      {(matches.data?.length ?? 0) > limit &&
        (limit < MOST_SHOWN ? (
          <button type="button" onClick={() => setLimit(limit + PAGE)}>
            More matches
          </button>
        ) : (
          <p className="muted">These are the newest {limit}. Search the alert’s query for earlier documents.</p>
        ))}
    </Panel>
  );
}

function Match({ match, alert, isNew }: { match: Schema<"Match">; alert?: Alert; isNew: boolean }) {
  const others = match.parties.filter(({ party, stage }) => party && !stage).map(({ party }) => party);
  return (
    <li className="card">
      <div className="byline">
        <span className={`badge ${isNew ? "accent" : ""}`}>{capitalised(match.reason)}</span>
        {others.length > 0 && <strong>{others.join(", ")}</strong>}
        {match.source && <span className="source">{match.source}</span>}
        {match.published && <When at={match.published} />}
        {match.story && <Link href={to.story(match.story)}>Story</Link>}
      </div>
      <h3 dir="auto" className={match.title ? undefined : "untitled"}>
        <Link href={to.document(match.document)}>{match.title ?? match.snippet}</Link>
      </h3>
      {match.parties.map(
        ({ party, type, stage, uncertain }) =>
          stage && (
            <div key={`${party} ${type}`} className="row tight">
              <strong>
                {party ?? "A party"}: {uncertain ? `possibly ${type}` : type}
              </strong>
              <StageBadge stage={stage} />
              {uncertain && <span className="badge">Uncertain reading</span>}
            </div>
          ),
      )}
      {match.title && <p dir="auto">{match.snippet}</p>}
      <small>
        {alert && labelOf(alert)}
        {match.matched.length > 0 && ` · matched ${match.matched.join(", ")}`} · found <When at={match.found} />
      </small>
    </li>
  );
}
