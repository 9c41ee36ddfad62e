import { Link } from "wouter";
import { to } from "../addresses";
import type { Tone } from "../api/client";
import { number } from "../text/format";
import { narrowed } from "../text/query";
import "./charts.css";

export const TONES: Tone[] = ["negative", "neutral", "positive"];

interface Tones {
  count: number;
  negative: number;
  positive: number;
}

/** From -1 to 1. */
export function netTone({ count, negative, positive }: Tones): number {
  return count && (positive - negative) / count;
}

export function toneAddress(query: string, tone: Tone): string {
  return to.search(narrowed(query, `sentiment:${tone}`));
}

/** The shares of negative and positive documents. The track between them is the rest. */
export function ToneBar({ of }: { of: Tones & { query: string } }) {
  return (
    <span className="tone-bar">
      {(["negative", "positive"] as const).map(
        (tone) =>
          of[tone] > 0 && (
            <Link
              key={tone}
              className={tone}
              style={{ width: `${(100 * of[tone]) / of.count}%` }}
              href={toneAddress(of.query, tone)}
              title={`${number(of[tone])} of ${number(of.count)} ${tone}`}
            />
          ),
      )}
    </span>
  );
}
