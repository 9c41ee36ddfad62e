import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Loaded } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { moment } from "../../text/format";
import { MattersByParty } from "../screening/MattersOf";
import { labelOf } from "./AlertSummary";

const POLL_MILLISECONDS = 60_000; // Each is screened again whenever it is read.
const WEEK = 7;
const MOST_KEPT = 90;

/** An alert's latest briefing, in brief, and on request its earlier ones. */
export function Briefings({ alert }: { alert: Schema<"AlertReport"> }) {
  const [limit, setLimit] = useState(1);
  const briefings = api.useQuery(
    "get",
    "/api/alerts/{alert_id}/briefings",
    { params: { path: { alert_id: alert.id }, query: { limit } } },
    { refetchInterval: POLL_MILLISECONDS, placeholderData: keepPreviousData },
  );
  const earlier = briefings.data?.length === limit && limit < MOST_KEPT && (
    <button type="button" className="quiet small" onClick={() => setLimit(limit + WEEK)}>
      Earlier
    </button>
  );
  if (!alert.briefing && !briefings.data?.length) return null;
  return (
    <Panel title={`Briefings for ${labelOf(alert)}`} extra={earlier}>
      <Loaded query={briefings}>
        {(found) =>
          found.length ? (
            <ul className="divided close">
              {found.map(({ id, title, summary }) => (
                <li key={id}>
                  <h3>
                    <Link href={to.alert(alert.id, id)}>{title}</Link>
                  </h3>
                  <p className="muted">{summary}</p>
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted">
              The first will be made at {alert.briefing?.at} {alert.briefing?.zone}.
            </p>
          )
        }
      </Loaded>
    </Panel>
  );
}

export function WholeBriefing({ id }: { id: string }) {
  const briefing = api.useQuery("get", "/api/briefings/{briefing_id}", { params: { path: { briefing_id: id } } });
  return (
    <Loaded query={briefing}>
      {({ title, summary, since, until, report }) => (
        <Panel title={title}>
          <p className="muted">
            From {moment(since)} to {moment(until)}. {summary}
          </p>
          <MattersByParty parties={report.parties} />
        </Panel>
      )}
    </Loaded>
  );
}
