import { useState } from "react";
import type { Schema } from "../../api/client";
import { Counts } from "../../components/Counts";
import { capitalised, language } from "../../text/format";

type Count = Schema<"Count">;

interface Facet {
  title: string;
  label?: (value: string) => string;
  /** With one value it divides nothing, and is hidden. */
  needsTwo?: boolean;
}

const FACETS: Record<string, Facet> = {
  sentiment: { title: "Tone", label: capitalised },
  risk: { title: "Risks", label: capitalised },
  stage: { title: "Stages of risk", label: capitalised },
  entity: { title: "Entities" },
  source: { title: "Sources" },
  topic: { title: "Topics", label: capitalised },
  event: { title: "Events", label: capitalised },
  kind: { title: "Kinds", label: capitalised, needsTwo: true },
  language: { title: "Languages", label: language, needsTwo: true },
  collection: { title: "Collections", needsTwo: true },
};
const SHOWN_AT_FIRST = 6;

interface FacetsProps {
  facets: Record<string, Count[]>;
  /** With very many matches, entities are counted only among those written since then. */
  entitiesSince?: string | null;
  query: string;
  address: (query: string) => string;
}

export function Facets({ facets, entitiesSince, query, address }: FacetsProps) {
  // A filter that the query already has is not added twice.
  const once = (narrower: string) =>
    address(query.includes(narrower.slice(query.length).trim()) && narrower.startsWith(query) ? query : narrower);
  return (
    <aside id="facets" className="panel" aria-label="Narrow the search">
      <div className="divided">
        {Object.entries(FACETS).map(([name, facet]) => {
          const counts = facets[name] ?? [];
          const title =
            name === "entity" && entitiesSince ? `Entities since ${entitiesSince.slice(0, 10)}` : facet.title;
          return (
            counts.length > (facet.needsTwo ? 1 : 0) && (
              <FacetList key={name} facet={{ ...facet, title }} counts={counts} address={once} />
            )
          );
        })}
      </div>
    </aside>
  );
}

function FacetList({ facet, counts, address }: { facet: Facet; counts: Count[]; address: FacetsProps["address"] }) {
  const [isWhole, setWhole] = useState(false);
  return (
    <section className="card">
      <div className="spread">
        <h2>{facet.title}</h2>
        {counts.length > SHOWN_AT_FIRST && (
          <button type="button" className="quiet small" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Fewer" : "More"}
          </button>
        )}
      </div>
      <Counts counts={isWhole ? counts : counts.slice(0, SHOWN_AT_FIRST)} label={facet.label} address={address} />
    </section>
  );
}
