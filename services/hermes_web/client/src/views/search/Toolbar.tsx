import { useParameters } from "../../addresses";
import { RemoveButton } from "../../components/Chips";
import { Checkbox, chosen, Select } from "../../components/Form";
import type { Sort } from "../../components/Results";
import { filters, narrowed, without } from "../../text/query";

export const SORTS: Record<Sort, string> = {
  relevance: "Most relevant",
  newest: "Newest",
  expiring: "Expiring soonest",
};

const PERIODS: Record<string, string> = {
  "": "Any time",
  "written:now-24h..": "Last 24 hours",
  "written:now-7d..": "Last 7 days",
  "written:now-30d..": "Last 30 days",
  "written:now-1y..": "Last year",
};

export function Toolbar({ query, sort, fold }: { query: string; sort: Sort; fold: boolean }) {
  const [, change] = useParameters();
  const period = filters(query).findLast((filter) => filter.text.startsWith("written:"));
  const periods = period && !PERIODS[period.text] ? { ...PERIODS, [period.text]: "Chosen period" } : PERIODS;
  const anyTime = period ? without(query, period) : query;
  return (
    <div className="row">
      <Checkbox label="Fold copies" on={fold} onChange={(on) => change({ fold: on ? undefined : "no" })} />
      <Select
        bare
        label="Period"
        options={periods}
        value={chosen(periods, period?.text, "")}
        onChange={(filter) => change({ q: filter ? narrowed(anyTime, filter) : anyTime })}
      />
      <Select bare label="Order" options={SORTS} value={sort} onChange={(order) => change({ sort: order })} />
      <a className="button one-column-only" href="#facets">
        Filters
      </a>
    </div>
  );
}

export function FilterChips({ query }: { query: string }) {
  const [, change] = useParameters();
  const found = filters(query);
  if (!found.length) return null;
  return (
    <div className="row tight">
      {found.map((filter) => {
        const colon = filter.text.indexOf(":");
        return (
          <span key={filter.start} className="chip">
            <span>
              {filter.text.slice(0, colon).replace("-", "not ")}:{" "}
              <strong>{filter.text.slice(colon + 1).replace(/^"(.*)"$/, "$1")}</strong>
            </span>
            <RemoveButton label={`Remove ${filter.text}`} onClick={() => change({ q: without(query, filter) })} />
          </span>
        );
      })}
    </div>
  );
}
