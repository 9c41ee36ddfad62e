/** Documents, and sentences from them, as lists show them. */
import type { ReactNode } from "react";
import { Link } from "wouter";
import { to } from "../addresses";
import type { Schema } from "../api/client";
import { language, plural, validity } from "../text/format";
import { quote } from "../text/query";
import { marked } from "../text/spans";
import { EntityChips, ToneBadge, When } from "./Chips";
import { Icon } from "./Icon";
import "./Documents.css";

type Card = Schema<"Card">;

export function DocumentList({ cards, inStory }: { cards: Card[]; inStory?: boolean }) {
  return (
    <ul className="divided">
      {cards.map((card) => (
        <li key={card.id}>
          <DocumentCard card={card} inStory={inStory} />
        </li>
      ))}
    </ul>
  );
}

function DocumentCard({ card, inStory }: { card: Card; inStory?: boolean }) {
  const spans = card.marks.map(([start = 0, end = 0]) => ({
    start,
    end,
    render: (words: ReactNode) => <mark key={start}>{words}</mark>,
  }));
  const snippet = marked(card.snippet.replace(/ …$/, "\u00a0…"), spans);
  return (
    <article className="card">
      <Byline card={card}>
        {card.language && card.language !== "en" && <span>{language(card.language)}</span>}
        {card.copies > 0 && (
          <Link href={to.search(`copies:${quote(card.duplicate_of ?? card.id)}`, { fold: "no" })}>
            +{plural(card.copies, "copy", "copies")}
          </Link>
        )}
        {!inStory && card.story && <Link href={to.story(card.story)}>Story</Link>}
        {card.sentiment && card.sentiment.label !== "neutral" && <ToneBadge tone={card.sentiment.label} />}
        {card.validity?.end && <span className="badge time">{validity(card.validity)}</span>}
      </Byline>
      <h3 dir="auto" className={card.title ? undefined : "untitled"}>
        <Link href={to.document(card.id)}>{card.title ?? (card.snippet ? snippet : "Untitled")}</Link>
      </h3>
      {card.title && <p dir="auto">{snippet}</p>}
      {card.entities.length > 0 && (
        <div className="row tight">
          <EntityChips entities={card.entities.slice(0, 4)} />
        </div>
      )}
    </article>
  );
}

export function Headlines({ cards }: { cards: Card[] }) {
  return (
    <ul className="divided close">
      {cards.map((card) => (
        <li key={card.id} className="headline">
          <Link href={to.document(card.id)} className="plain clamped" dir="auto">
            {card.title || card.snippet || "Untitled"}
          </Link>
          <Byline card={card} />
        </li>
      ))}
    </ul>
  );
}

function Byline({ card, children }: { card: Card; children?: ReactNode }) {
  return (
    <div className="byline">
      <span className="source" title={`${card.kind} in the collection ${card.collection}`}>
        <Icon name={card.kind} />
        {card.source ?? card.kind}
      </span>
      <When at={card.published ?? card.fetched} />
      {children}
    </div>
  );
}

export function Quotation({ of, className = "" }: { of: Schema<"Excerpt">; className?: string }) {
  return (
    <figure className={`quotation ${className}`}>
      <blockquote dir="auto">
        <Link href={to.document(of.document)} className="plain clamped">
          {of.sentence || of.title || "Untitled"}
        </Link>
      </blockquote>
      <figcaption className="byline">
        {of.source && <span className="source">{of.source}</span>}
        <When at={of.written} />
        {of.title && of.title !== of.sentence && <span className="title">{of.title}</span>}
      </figcaption>
    </figure>
  );
}
