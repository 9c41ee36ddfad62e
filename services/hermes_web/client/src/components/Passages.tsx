/** Quoted passages, each with its source and date. */
import type { ReactNode } from "react";
import { Link } from "wouter";
import { to } from "../addresses";
import type { Schema } from "../api/client";
import { day, language, plural } from "../text/format";
import { marked } from "../text/spans";
import "./Documents.css";
import "./Passages.css";

type Passage = Schema<"QuotedPassage">;

export function passageAnchor(at: number): string {
  return `passage-${at + 1}`;
}

export function Passages({ passages }: { passages: Passage[] }) {
  return (
    <ol className="divided passages">
      {passages.map((passage, at) => (
        <li key={`${passage.document} ${passage.start}`} id={passageAnchor(at)}>
          <Quoted passage={passage} number={at + 1} />
        </li>
      ))}
    </ol>
  );
}

function Quoted({ passage, number }: { passage: Passage; number: number }) {
  const spans = (offsets: number[][], Tag: "mark" | "b") =>
    offsets.map(([start = 0, end = 0]) => ({
      start,
      end,
      render: (words: ReactNode) => <Tag key={`${Tag} ${start}`}>{words}</Tag>,
    }));
  return (
    <article className="card">
      <div className="byline">
        <span className="badge neutral">{number}</span>
        {passage.source && <span className="source">{passage.source}</span>}
        {passage.published ? <time dateTime={passage.published}>{day(passage.published)}</time> : <span>Undated</span>}
        {passage.language && passage.language !== "en" && <span>{language(passage.language)}</span>}
        {passage.copies > 0 && <span>+{plural(passage.copies, "copy", "copies")}</span>}
      </div>
      <h3 dir="auto">
        <Link href={to.document(passage.document)}>{passage.title ?? "Untitled"}</Link>
      </h3>
      <blockquote dir="auto" lang={passage.language ?? undefined}>
        {marked(passage.text.replaceAll("\n\n", " \n"), [
          ...spans(passage.marks, "mark"),
          ...spans(passage.matches, "b"),
        ])}
      </blockquote>
    </article>
  );
}
