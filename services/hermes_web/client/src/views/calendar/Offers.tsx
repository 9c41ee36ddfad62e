import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { Panel } from "../../components/Page";
import { Results } from "../../components/Results";
import { DAY, validity } from "../../text/format";
import { narrowed } from "../../text/query";

const VALID_WITH_AN_END = "valid:now -valid:2200";

export function Offers({ query }: { query: string }) {
  return (
    <Panel title="Offers and deadlines" extra={<small>By expiry</small>}>
      <Results
        q={narrowed(query, VALID_WITH_AN_END)}
        sort="expiring"
        limit={10}
        empty={<p className="muted">No document has an offer or notice that holds now.</p>}
        list={(cards) => (
          <ol className="divided close">
            {cards.map((card) => (
              <Offer key={card.id} card={card} />
            ))}
          </ol>
        )}
      />
    </Panel>
  );
}

function Offer({ card }: { card: Schema<"Card"> }) {
  const isUrgent = card.validity?.end && Date.parse(card.validity.end) - Date.now() < 3 * DAY;
  return (
    <li className="headline">
      <Link href={to.document(card.id)} className="plain clamped" dir="auto">
        {card.title ?? card.snippet}
      </Link>
      <div className="byline">
        {card.validity && <span className={`badge ${isUrgent ? "bad" : "time"}`}>{validity(card.validity)}</span>}
        {card.source}
      </div>
    </li>
  );
}
