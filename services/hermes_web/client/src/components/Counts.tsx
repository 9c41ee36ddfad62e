import { Link } from "wouter";
import { to } from "../addresses";
import type { Schema } from "../api/client";
import { number } from "../text/format";
import "./Counts.css";

type Count = Schema<"Count">;

interface CountsProps {
  counts: Count[];
  label?: (value: string) => string;
  address?: (query: string) => string;
}

/** Values with their counts as bars. Each opens its documents. */
export function Counts({ counts, label = String, address = to.search }: CountsProps) {
  const most = Math.max(...counts.map(({ count }) => count));
  return (
    <ul className="counts">
      {counts.map(({ value, count, query }) => (
        <li key={value}>
          <Link href={address(query)} title={label(value)}>
            <i style={{ width: `${(100 * count) / most}%` }} />
            <span>{label(value)}</span> <small>{number(count)}</small>
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** The same for entities, whose names open their own pages. */
export function EntityCounts({ counts }: { counts: Count[] }) {
  const most = Math.max(...counts.map(({ count }) => count));
  return (
    <ul className="counts">
      {counts.map(({ value, count, query }) => (
        <li key={value}>
          <div>
            <i style={{ width: `${(100 * count) / most}%` }} />
            <Link href={to.entity(value)} className="plain" title={value}>
              {value}
            </Link>
            <Link href={to.search(query)} className="count" aria-label={`${count} with ${value}`}>
              {number(count)}
            </Link>
          </div>
        </li>
      ))}
    </ul>
  );
}
