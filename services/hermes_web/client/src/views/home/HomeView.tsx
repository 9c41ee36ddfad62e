import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { to } from "../../addresses";
import { useIsAdmin } from "../../api/account";
import { api, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { Headlines } from "../../components/Documents";
import { FollowingPanel } from "../../components/Following";
import { Empty, Loaded } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { DAY, day } from "../../text/format";
import { StoryCard } from "./StoryCard";
import { Trending } from "./Trending";
import "./home.css";

const STORIES_AT_A_TIME = 12;
const MOST_STORIES = 96;

export function HomeView() {
  const [limit, setLimit] = useState(STORIES_AT_A_TIME);
  const home = api.useQuery(
    "get",
    "/api/stories",
    { params: { query: { limit } } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const side = (
    <>
      <Trending asOf={home.data?.as_of} />
      <FollowingPanel />
      <Latest />
    </>
  );
  return (
    <Page
      title="Top stories"
      below={`${period(home.data?.as_of)}, ranked by freshness, breadth, burst and what you follow.`}
    >
      <Columns side={side}>
        <Loaded query={home}>{(data) => <Stories home={data} />}</Loaded>
        {home.data?.stories.length === limit && limit < MOST_STORIES && (
          <button type="button" onClick={() => setLimit(limit + STORIES_AT_A_TIME)}>
            More stories
          </button>
        )}
      </Columns>
    </Page>
  );
}

function period(newest: string | null | undefined): string {
  return newest && Date.now() - Date.parse(newest) > 2 * DAY
    ? `The seven days to ${day(newest)}`
    : "The last seven days";
}

function Stories({ home }: { home: Schema<"Home"> }) {
  const isAdmin = useIsAdmin();
  if (home.stories.length) {
    return (
      <ol className="panel stories">
        {home.stories.map((story, at) => (
          <StoryCard key={story.id} story={story} place={at + 1} />
        ))}
      </ol>
    );
  }
  return (
    <div className="panel">
      <Empty icon="article" title="No stories yet">
        {home.as_of && "Documents are grouped into stories as soon as they are tagged."}
        {!home.as_of && !isAdmin && "There is nothing in your collections. An admin can add sources or grant you more."}
        {!home.as_of && isAdmin && (
          <>
            <Link href="/sources">Add a feed or drop some files</Link>, and stories appear here as they are read.
          </>
        )}
      </Empty>
    </div>
  );
}

function Latest() {
  const latest = api.useQuery("get", "/api/search", { params: { query: { sort: "newest", limit: 6 } } }, LIVE);
  if (!latest.data?.total) return null;
  return (
    <Panel
      title="Latest"
      extra={
        <Link href={to.search("", { sort: "newest" })} className="count">
          See all
        </Link>
      }
    >
      <Headlines cards={latest.data.results} />
    </Panel>
  );
}
