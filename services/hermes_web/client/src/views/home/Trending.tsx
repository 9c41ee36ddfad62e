import { Link } from "wouter";
import { to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { ToneMark } from "../../components/Chips";
import { EntityCounts } from "../../components/Counts";
import { Icon } from "../../components/Icon";
import { Loaded } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { DAY, number, percent, plural, shifted, signed } from "../../text/format";
import { quote } from "../../text/query";

type Trend = Schema<"Trend">;

export function Trending({ asOf }: { asOf?: string | null }) {
  const trends = api.useQuery("get", "/api/trends", { params: { query: { limit: 8 } } }, LIVE);
  const first = trends.data?.[0];
  return (
    <Panel title="Trending" extra={first && <small>{period(first)}</small>}>
      <Loaded query={trends}>
        {(found) =>
          found.length ? (
            <ul className="divided close">
              {oneForEach(found).map((trend) => (
                <TrendRow key={trend.entity} trend={trend} />
              ))}
            </ul>
          ) : (
            <>
              <p className="muted">
                Nothing stands out. An entity trends when its coverage jumps, or the tone toward it turns.
              </p>
              {asOf && <MostCovered last={new Date(asOf).toISOString().slice(0, 10)} />}
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

function MostCovered({ last }: { last: string }) {
  const query = { q: `written:${shifted(last, -6)}..${last}`, sort: "newest", limit: 1, facets: true } as const;
  const counts = api.useQuery("get", "/api/search", { params: { query } }, LIVE).data?.facets?.entity;
  if (!counts?.length) return null;
  return (
    <>
      <h3>Most covered in seven days</h3>
      <EntityCounts counts={counts.slice(0, 8)} />
    </>
  );
}

function period({ begin, end }: Trend): string {
  const days = Math.round((Date.parse(end) - Date.parse(begin)) / DAY);
  return `The last ${days > 1 ? `${days} days` : "day"}, against four weeks`;
}

/** An entity shows once. A swing says more than the burst that often comes with it. */
function oneForEach(trends: Trend[]): Trend[] {
  const kept = new Map<string, Trend>();
  for (const trend of trends) {
    const earlier = kept.get(trend.entity);
    if (!earlier || (earlier.kind === "burst" && trend.kind === "swing")) kept.set(trend.entity, trend);
  }
  return [...kept.values()];
}

function TrendRow({ trend }: { trend: Trend }) {
  const usual = trend.usual_tone ?? 0;
  const turn = trend.tone < usual ? "negative" : "positive";
  return (
    <li className="headline">
      <div className="spread">
        <Link href={to.entity(trend.entity)} className="plain">
          <strong>{trend.entity}</strong>
        </Link>
        {trend.kind === "burst" ? (
          <span className="badge accent">
            <Icon name="trend" />
            {trend.usual_share ? `${number(trend.share / trend.usual_share)}×` : "New"}
          </span>
        ) : (
          <span className={`badge ${turn}`}>
            <ToneMark tone={turn} />
            {turn === "negative" ? "Souring" : "Warming"}
          </span>
        )}
      </div>
      <div className="byline">
        <Link href={to.search(queryOf(trend))}>{plural(trend.documents, "document")}</Link>
        {trend.kind === "burst"
          ? `${percent(trend.share)} of all, from ${percent(trend.usual_share)}`
          : `tone ${signed(trend.tone)}, from ${signed(usual)}`}
      </div>
    </li>
  );
}

function queryOf({ entity, collection, begin, end }: Trend): string {
  // A range in a query includes all of its last minute.
  const [first, last] = [Date.parse(begin), Date.parse(end) - 1].map((time) =>
    new Date(time).toISOString().slice(0, 16),
  );
  return `entity:${quote(entity)} collection:${collection} written:${first}Z..${last}Z`;
}
