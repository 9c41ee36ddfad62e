import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { Sparkline } from "../../charts/Sparkline";
import { ToneBar } from "../../charts/ToneBar";
import { EntityChips, When } from "../../components/Chips";
import { DialogButton } from "../../components/Dialog";
import { Icon } from "../../components/Icon";
import { fromNow, number, plural } from "../../text/format";

type Story = Schema<"RankedStory">;

export function StoryCard({ story, place }: { story: Story; place: number }) {
  return (
    <li className="story">
      <span className="place" aria-hidden="true">
        {place}
      </span>
      <article className="card">
        <h2 dir="auto">
          <Link href={to.story(story.id)} className="plain">
            {story.headline}
          </Link>
        </h2>
        {story.lead.title && (
          <p className="clamped" dir="auto">
            {story.lead.snippet}
          </p>
        )}
        <div className="row tight">
          <EntityChips entities={story.lead.entities.slice(0, 4)} />
        </div>
        <div className="byline">
          <Link href={to.search(story.query)}>{plural(story.documents, "document")}</Link>
          <span>{story.sources > 1 ? plural(story.sources, "source") : story.lead.source}</span>
          <When at={story.updated} />
          {story.negative + story.positive > 0 && <ToneBar of={{ ...story, count: story.documents }} />}
          {story.rank.interest > 0 && (
            <span className="badge accent">
              <Icon name="star" />
              Following
            </span>
          )}
          <DialogButton
            icon="help"
            label="Why here?"
            title={`Why this story is number ${place}`}
            className="quiet small why"
          >
            {() => <Reasons story={story} />}
          </DialogButton>
        </div>
      </article>
      {story.documents > 1 && (
        <Sparkline values={story.activity} most={Math.max(3, ...story.activity)} label="Its coverage over seven days" />
      )}
    </li>
  );
}

function Reasons({ story }: { story: Story }) {
  const { score, freshness, breadth, burst, interest } = story.rank;
  const followed = story.followed.map((entity) => entity.name).join(", ") || "an entity";
  const parts: [string, number, string][] = [
    [
      "Freshness",
      freshness,
      `Its last document: ${fromNow(story.updated)}. This halves for every 36 hours that it falls behind the newest.`,
    ],
    ["Breadth", breadth, `${plural(story.sources, "source")} in seven days. Each doubling adds 1.`],
    [
      "Burst",
      burst,
      burst
        ? "Its last day was busier than the days before. Each doubling adds 1."
        : "Its last day does not stand out from the days before.",
    ],
    ["Interest", interest, interest ? `It names ${followed}, which you follow.` : "It names nothing that you follow."],
  ];
  return (
    <>
      <table className="reasons">
        <tbody>
          {parts.map(([name, value, reason]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="muted">{reason}</td>
              <td className="numeric">{number(value, 2)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="notice">
        <span>
          Freshness × (1 + breadth + burst) × (1 + interest) = <strong>{number(score, 2)}</strong>
        </span>
      </p>
    </>
  );
}
