import type { ReactNode } from "react";

/** A stretch of a text. Offsets count code points, as the API's do. */
export interface Span {
  start: number;
  end: number;
  render: (content: ReactNode) => ReactNode;
}

/** The text with each span wrapped. Spans nest; one that crosses the edge of an earlier one is left out. */
export function marked(text: string, spans: Span[]): ReactNode[] {
  const characters = Array.from(text);
  const waiting = spans.toSorted((one, other) => one.start - other.start || other.end - one.end).reverse();

  function between(start: number, end: number): ReactNode[] {
    const pieces: ReactNode[] = [];
    let at = start;
    for (let span = waiting.at(-1); span && span.start < end; span = waiting.at(-1)) {
      waiting.pop();
      if (span.end > end) continue;
      pieces.push(characters.slice(at, span.start).join(""), span.render(between(span.start, span.end)));
      at = span.end;
    }
    return [...pieces, characters.slice(at, end).join("")];
  }

  return between(0, characters.length);
}

export type Cutter = (span: { start: number; end: number }) => string;

/** A function that cuts stretches from a text, by code points. */
export function cutter(text: string): Cutter {
  const characters = Array.from(text);
  return ({ start, end }) => characters.slice(start, end).join("");
}
