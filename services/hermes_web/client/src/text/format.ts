/** Numbers and times, as people read them. */
import type { Schema } from "../api/client";

const LOCALE = "en-GB";
const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
const DATE: Intl.DateTimeFormatOptions = { day: "numeric", month: "short", year: "numeric" };

const relative = new Intl.RelativeTimeFormat(LOCALE);
const languages = new Intl.DisplayNames(LOCALE, { type: "language" });

export function number(value: number, digits = 0): string {
  return value.toLocaleString(LOCALE, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function percent(share: number): string {
  return `${number(100 * share, share > 0 && share < 0.01 ? 1 : 0)}%`;
}

export function signed(value: number): string {
  return value
    .toLocaleString(LOCALE, {
      signDisplay: "exceptZero",
      minimumFractionDigits: 2,
      maximumFractionDigits: 2,
    })
    .replace("-", "−");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const RELATIONS: Record<string, string> = {
  employer: "works for",
  "headquarters location": "is based in",
  spouse: "is married to",
  child: "is a parent of",
  "founded by": "was founded by",
  "owned by": "is owned by",
  "member of": "is a member of",
};

/** A relation as the verb between its head and its tail. */
export function relation(type: string): string {
  return RELATIONS[type] ?? type;
}

export function language(code: string): string {
  try {
    return languages.of(code) ?? code;
  } catch {
    return code;
  }
}

/** An instant, on the reader's clock. Midnight stands for a date with no time, which no zone may move. */
export function moment(instant: string): string {
  if (isMidnight(instant)) return day(instant);
  return new Date(instant).toLocaleString(LOCALE, { ...DATE, hour: "2-digit", minute: "2-digit" });
}

/** A date or time as it is written, not moved to the reader's zone. */
export function day(written: string, parts = DATE): string {
  const clock = written.length > 10 ? written.slice(0, 19) : `${written}T00:00`;
  return new Date(`${clock}Z`).toLocaleString(LOCALE, { ...parts, timeZone: "UTC" });
}

/** "3 hours ago" or "in 2 days" within a week, and otherwise the date. */
export function fromNow(instant: string): string {
  const gap = Date.parse(instant) - Date.now();
  const size = Math.abs(gap);
  if (size < 60_000) return gap > 5000 ? "within a minute" : "just now";
  if (size < HOUR) return relative.format(Math.trunc(gap / 60_000), "minute");
  if (size < DAY) return relative.format(Math.trunc(gap / HOUR), "hour");
  return size < 7 * DAY ? relative.format(Math.round(gap / DAY), "day") : day(instant);
}

/** An interval excludes its end, so one that ends at midnight has the day before as its last. */
export function lastDay(end: string): string {
  if (!isMidnight(end)) return day(end, { ...DATE, hour: "2-digit", minute: "2-digit" });
  return day(shifted(end.slice(0, 10), -1));
}

export function validity({ begin, end, vague }: Schema<"Validity">): string {
  if (begin && end && Date.parse(begin) > Date.now() && !vague) {
    return `Valid ${[...new Set([day(begin), lastDay(end)])].join(" to ")}`;
  }
  if (end) return `Valid until ${vague ? "about " : ""}${lastDay(end)}`;
  return begin ? `Valid from ${day(begin)}` : "Valid with no end";
}

/** The ISO date some days after another. */
export function shifted(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function isMidnight(written: string): boolean {
  return written.slice(11, 19) === "00:00:00";
}
