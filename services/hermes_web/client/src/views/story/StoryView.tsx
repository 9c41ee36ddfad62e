import { Link } from "wouter";
import { to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { TimelineChart } from "../../charts/TimelineChart";
import { EntityCounts } from "../../components/Counts";
import { DocumentList } from "../../components/Documents";
import { Loaded } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { QueryActions } from "../../components/QueryActions";
import { Results } from "../../components/Results";
import { day, plural } from "../../text/format";
import { narrowed } from "../../text/query";
import { SourceTones } from "./SourceTones";
import "./story.css";

type StoryPage = Schema<"StoryPage">;

export function StoryView({ id }: { id: string }) {
  const page = api.useQuery("get", "/api/stories/{story_id}", { params: { path: { story_id: id } } }, LIVE);
  return <Loaded query={page}>{(found) => <Story page={found} />}</Loaded>;
}

function Story({ page }: { page: StoryPage }) {
  const { story, query } = page;
  const days = [...new Set([story.timeline[0], story.timeline.at(-1)].map((each) => each && day(each.day)))].join(
    " to ",
  );
  const extent = (
    <>
      <Link href={to.search(query)}>{plural(page.total, "document")}</Link>
      {story.copies > 0 && `, including ${plural(story.copies, "copy", "copies")}`} · {days}
    </>
  );
  const side = (
    <>
      <Developments page={page} />
      {page.entities.length > 0 && (
        <Panel title="Who and where">
          <EntityCounts counts={page.entities} />
        </Panel>
      )}
    </>
  );
  return (
    <Page
      title={story.headline}
      above="Story"
      below={extent}
      actions={<QueryActions query={query} name={story.headline} />}
    >
      <Columns side={side}>
        {story.summary.length > 0 && (
          <Panel title="Summary" extra={<small>In the sources’ own words</small>}>
            {story.summary.map(({ text, document }) => (
              <Link key={text} href={to.document(document)} className="plain passage" dir="auto">
                {text}
              </Link>
            ))}
          </Panel>
        )}
        {page.total > 2 && page.volume.points.length > 1 && (
          <Panel title="Coverage">
            <TimelineChart timeline={page.volume} />
          </Panel>
        )}
        {page.sources.length > 1 && <SourceTones sources={page.sources} />}
        <Panel title="Documents">
          <Results q={query} sort="newest" limit={10} list={(cards) => <DocumentList cards={cards} inStory />} />
        </Panel>
      </Columns>
    </Page>
  );
}

function Developments({ page: { story, query } }: { page: StoryPage }) {
  return (
    <Panel title="Timeline">
      <ol className="developments">
        {story.timeline.toReversed().map((each) => (
          <li key={each.day} className="headline">
            <div className="byline">
              <span className="source">{day(each.day)}</span>
              <Link href={to.search(narrowed(query, `written:${each.day}`))}>{plural(each.documents, "document")}</Link>
            </div>
            <Link href={to.document(each.document)} className="plain" dir="auto">
              {each.headline}
            </Link>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
