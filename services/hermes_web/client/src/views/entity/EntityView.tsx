import { Link, Redirect } from "wouter";
import { to, useParameters } from "../../addresses";
import { api, type Schema, type Tone } from "../../api/client";
import { LIVE } from "../../api/live";
import { TimelineChart } from "../../charts/TimelineChart";
import { netTone, toneAddress } from "../../charts/ToneBar";
import { Counts, EntityCounts } from "../../components/Counts";
import { Quotation } from "../../components/Documents";
import { FollowButton } from "../../components/Following";
import { Icon } from "../../components/Icon";
import { Empty, Loaded } from "../../components/Loaded";
import { Columns, Figures, Page, Panel } from "../../components/Page";
import { QueryActions } from "../../components/QueryActions";
import { Meaning } from "../../components/Resolutions";
import { Results } from "../../components/Results";
import { capitalised, number, signed } from "../../text/format";
import { quote } from "../../text/query";
import { MattersOf } from "../screening/MattersOf";
import { Events, Relations } from "./Facts";
import { Ties } from "./Ties";

type Profile = Schema<"Profile">;

export function EntityView() {
  const [{ name = "" }] = useParameters();
  const profile = api.useQuery(
    "get",
    "/api/entity",
    { params: { query: { name } } },
    { ...LIVE, enabled: name !== "" },
  );
  if (!name) return <Redirect to="/search" replace />;
  return (
    <Loaded query={profile}>
      {(entity) => (
        <Page
          title={entity.name}
          above={entity.total > 0 && <Kind entity={entity} />}
          actions={
            <>
              <FollowButton name={entity.name} />
              <QueryActions query={entity.query} name={entity.name} />
            </>
          }
        >
          {entity.resolution.entity !== name && <Meaning of={entity.resolution} />}
          {entity.total ? (
            <Coverage entity={entity} />
          ) : (
            <>
              <Empty icon="search" title="No document names this entity">
                <Link href={to.search(quote(name))}>Search for the words instead</Link>, or create an alert to hear when
                one does.
              </Empty>
              <Ties name={entity.name} ties={entity.resolution.ties} />
            </>
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Kind({ entity: { type, qid, linked } }: { entity: Profile }) {
  return (
    <>
      <Icon name={type ?? "other"} />
      {type && type !== "other" ? capitalised(type) : "Entity"}
      {!linked && " · a name that is not linked"}
      {qid && (
        <a href={`https://www.wikidata.org/wiki/${encodeURIComponent(qid)}`} target="_blank" rel="noreferrer">
          Wikidata {qid}
        </a>
      )}
    </>
  );
}

function Coverage({ entity }: { entity: Profile }) {
  const { query, total, timeline } = entity;
  const names = [entity.resolution.name];
  const sum = (tone: Tone) => timeline.points.reduce((all, point) => all + point[tone], 0);
  const tones = { count: total, negative: sum("negative"), positive: sum("positive") };
  const toned = (tone: "negative" | "positive") => (
    <Link href={toneAddress(query, tone)} className={tone}>
      {number(tones[tone])}
    </Link>
  );
  const side = (
    <>
      <Panel title="Risks">
        {entity.risks.length ? (
          <Counts counts={entity.risks} label={capitalised} />
        ) : (
          <p className="muted">
            No document gives it one. <Link href={to.screening({ names })}>Screen it</Link> to see how many were read.
          </p>
        )}
      </Panel>
      {entity.companions.length > 0 && (
        <Panel title="Appears with">
          <EntityCounts counts={entity.companions} />
        </Panel>
      )}
      <Ties name={entity.name} ties={entity.resolution.ties} />
      <Relations entity={entity} />
      <Events entity={entity} />
    </>
  );
  return (
    <>
      <Figures
        of={{
          Documents: <Link href={to.search(query)}>{number(total)}</Link>,
          "Negative toward it": toned("negative"),
          "Positive toward it": toned("positive"),
          "Net tone, from −1 to +1": signed(netTone(tones)),
        }}
      />
      <Columns side={side}>
        <Panel title="Coverage and tone">
          <TimelineChart timeline={timeline} netTone />
        </Panel>
        {entity.risks.length > 0 && <MattersOf names={names} />}
        <div className="halves">
          <Sentences tone="negative" quotations={entity.negative} />
          <Sentences tone="positive" quotations={entity.positive} />
        </div>
        <OwnWords entity={entity} />
        <Panel title="Latest documents">
          <Results q={query} sort="newest" limit={6} />
        </Panel>
      </Columns>
    </>
  );
}

function OwnWords({ entity: { quotations, spoken } }: { entity: Profile }) {
  if (!quotations.length) return null;
  return (
    <Panel title="Quotations" extra={<Link href={to.search(spoken.query)}>Quoted in {number(spoken.count)}</Link>}>
      {quotations.map((quotation) => (
        <Quotation key={quotation.document} of={{ ...quotation, sentence: `“${quotation.sentence}”` }} />
      ))}
    </Panel>
  );
}

function Sentences({ tone, quotations }: { tone: Tone; quotations: Schema<"Excerpt">[] }) {
  return (
    <Panel title={`Behind the ${tone} tone`}>
      {quotations.map((quotation) => (
        <Quotation key={quotation.document} of={quotation} className={tone} />
      ))}
      {!quotations.length && <p className="muted">No document is {tone} toward it.</p>}
    </Panel>
  );
}
