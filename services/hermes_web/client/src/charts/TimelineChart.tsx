import { type KeyboardEvent, useState } from "react";
import { Link } from "wouter";
import { to } from "../addresses";
import type { Schema } from "../api/client";
import { day, number, plural } from "../text/format";
import { TONES } from "./ToneBar";
import "./charts.css";

type Timeline = Schema<"Timeline">;
type Point = Schema<"Point">;

const DATE = { day: "numeric", month: "short", year: "numeric" } as const;
const PARTS: Record<Timeline["step"], Intl.DateTimeFormatOptions> = {
  hour: { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" },
  day: DATE,
  week: DATE,
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};
const WIDEST_BAR = 0.08;
const FEW_POINTS = 4;

// Heights, in pixels: the bars stand on FLOOR, and the net tone swings about LEVEL.
const FLOOR = 104;
const LEVEL = 166;
const SWING = 26;

interface TimelineChartProps {
  timeline: Timeline;
  address?: (query: string) => string;
  netTone?: boolean;
}

/** Documents over time, stacked by tone. Each bar opens its documents, and the arrow keys move between them. */
export function TimelineChart({ timeline: { step, points }, address = to.search, netTone }: TimelineChartProps) {
  const [pointed, setPointed] = useState<Point>();
  const most = Math.max(1, ...points.map((point) => point.count));
  const slot = 100 / points.length;
  const fill = Math.min(0.76, WIDEST_BAR * points.length);
  const first = points.find((point) => point.count);
  const date = (point: Point) => day(point.start, PARTS[step]);
  const describe = (point: Point) =>
    `${step === "week" ? "Week of " : ""}${date(point)}${step === "hour" ? " UTC" : ""}: ` +
    `${plural(point.count, "document")}, ${number(point.negative)} negative, ${number(point.positive)} positive`;
  const areFew = points.length <= FEW_POINTS;
  const ticks = areFew ? [...points.keys()] : [0, Math.floor((points.length - 1) / 2), points.length - 1];

  return (
    <figure className="timeline">
      <figcaption className="spread">
        <span>
          {pointed
            ? describe(pointed)
            : `Documents by ${step === "hour" ? "hour (UTC)" : step}, peaking at ${number(most)}`}
        </span>
        <Legend />
      </figcaption>
      <svg height={netTone ? LEVEL + SWING : FLOOR + 1} role="toolbar" aria-label="Timeline" onKeyDown={moveFocus}>
        <line x2="100%" y1={FLOOR + 0.5} y2={FLOOR + 0.5} />
        <line x2="100%" y1={FLOOR / 2} y2={FLOOR / 2} className="faint" />
        <line x2="100%" y1={0.5} y2={0.5} className="faint" />
        {netTone && (
          <>
            <text y={LEVEL - SWING - 9}>Net tone: positive less negative, as a share</text>
            <line x2="100%" y1={LEVEL} y2={LEVEL} />
          </>
        )}
        {points.map(
          (point, at) =>
            point.count > 0 && (
              <Link
                key={point.start}
                href={address(point.query)}
                aria-label={describe(point)}
                tabIndex={point === first ? 0 : -1}
                onPointerEnter={() => setPointed(point)}
                onPointerLeave={() => setPointed(undefined)}
                onFocus={() => setPointed(point)}
                onBlur={() => setPointed(undefined)}
              >
                <svg x={`${at * slot}%`} width={`${slot}%`} aria-hidden="true">
                  <Bar point={point} fill={fill} height={Math.max(2, (FLOOR * point.count) / most)} netTone={netTone} />
                </svg>
              </Link>
            ),
        )}
      </svg>
      <div className={areFew ? "spread ticks few" : "spread ticks"} aria-hidden="true">
        {ticks.map((at) => points[at] && <span key={at}>{date(points[at])}</span>)}
      </div>
    </figure>
  );
}

function Bar({ point, fill, height, netTone }: { point: Point; fill: number; height: number; netTone?: boolean }) {
  const negative = (height * point.negative) / point.count;
  const positive = (height * point.positive) / point.count;
  const net = (SWING * (point.positive - point.negative)) / point.count;
  const across = { x: `${50 * (1 - fill)}%`, width: `${100 * fill}%` };
  return (
    <>
      <rect className="reach" width="100%" height="100%" />
      <rect className="neutral" {...across} y={FLOOR - height} height={height} />
      <rect className="positive" {...across} y={FLOOR - height} height={positive} />
      <rect className="negative" {...across} y={FLOOR - negative} height={negative} />
      {netTone && (
        <rect
          className={net > 0 ? "positive" : "negative"}
          {...across}
          y={LEVEL - Math.max(0, net)}
          height={Math.abs(net)}
        />
      )}
    </>
  );
}

function Legend() {
  return (
    <span className="legend">
      {TONES.map((tone) => (
        <span key={tone} className={tone}>
          {tone}
        </span>
      ))}
    </span>
  );
}

function moveFocus(event: KeyboardEvent<SVGSVGElement>) {
  const bars = Array.from(event.currentTarget.querySelectorAll<SVGElement>("a"));
  const at = bars.indexOf(event.target as SVGElement);
  const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  bars[next]?.focus();
}
