import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { When } from "../../components/Chips";
import { Details, Panel } from "../../components/Page";
import { capitalised, relation } from "../../text/format";

type Profile = Schema<"Profile">;

const MOST_SHOWN = 10;

export function Relations({ entity }: { entity: Profile }) {
  const party = (name: string) =>
    name === entity.name ? (
      name
    ) : (
      <Link href={to.entity(name)} className="count">
        {name}
      </Link>
    );
  return (
    <Panel title="Relations">
      {!entity.relations.length && (
        <p className="muted">Its recent documents state none, such as an employer or an owner.</p>
      )}
      <ul className="divided close">
        {entity.relations.slice(0, MOST_SHOWN).map(({ head, type, tail, quotation }) => (
          <li key={`${head} ${type} ${tail}`} className="headline">
            <div>
              {party(head)} <span className="muted">{relation(type)}</span> {party(tail)}
            </div>
            <Source of={quotation} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Events({ entity }: { entity: Profile }) {
  return (
    <Panel title="Events">
      {!entity.events.length && (
        <p className="muted">Its recent documents report none, such as an acquisition or a fine.</p>
      )}
      <ul className="divided close">
        {entity.events.slice(0, MOST_SHOWN).map(({ type, roles, quotation }) => (
          <li key={JSON.stringify([type, roles, quotation.document])} className="card">
            <div>
              <span className="badge event">{capitalised(type)}</span>
            </div>
            <Details
              of={Object.fromEntries(Object.entries(roles).map(([role, words]) => [capitalised(role), words]))}
            />
            <Source of={quotation} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Source({ of }: { of: Schema<"Excerpt"> }) {
  return (
    <div className="byline">
      <Link href={to.document(of.document)} className="plain source" title={of.sentence}>
        {of.source ?? "The document"}
      </Link>
      <When at={of.written} />
    </div>
  );
}
