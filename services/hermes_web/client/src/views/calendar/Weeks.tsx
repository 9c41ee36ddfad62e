import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { Icon } from "../../components/Icon";
import { day, number, plural, shifted, today } from "../../text/format";

export function Weeks({ start, length, days }: { start: string; length: number; days: Schema<"Day">[] }) {
  const dates = Array.from({ length }, (_, ahead) => shifted(start, ahead));
  return (
    <div className="weeks">
      {dates.slice(0, 7).map((date) => (
        <small key={date}>{day(date, { weekday: "short" })}</small>
      ))}
      {dates.map((date) => {
        const found = days.find((each) => each.date === date);
        const label = (
          <time dateTime={date} aria-current={date === today() ? "date" : undefined}>
            {day(date, { day: "numeric", month: date.endsWith("-01") ? "short" : undefined })}
          </time>
        );
        if (!found) return <div key={date}>{label}</div>;
        const [first] = found.quotations;
        return (
          <Link key={date} href={to.search(found.query)} title={`${day(date)}: ${plural(found.count, "document")}`}>
            {label}
            <strong>
              <Icon name="article" />
              {number(found.count)}
            </strong>
            <span className="clamped wide-only">{first?.title ?? first?.sentence}</span>
          </Link>
        );
      })}
    </div>
  );
}
