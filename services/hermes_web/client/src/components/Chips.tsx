import { Link } from "wouter";
import { to } from "../addresses";
import type { Schema, Tone } from "../api/client";
import { capitalised, fromNow, moment } from "../text/format";
import { Icon } from "./Icon";

/** A shape as well as a colour, for those who cannot tell the colours apart. */
export function ToneMark({ tone }: { tone: Tone | undefined }) {
  if (!tone || tone === "neutral") return null;
  return (
    <span className={`tone-mark ${tone}`} role="img" aria-label={`${tone} tone`} title={`${capitalised(tone)} tone`} />
  );
}

export function ToneBadge({ tone }: { tone: Tone }) {
  return <span className={`badge ${tone}`}>{capitalised(tone)}</span>;
}

export function EntityChips({ entities }: { entities: Schema<"Entity">[] }) {
  return entities.map((entity) => (
    <Link key={entity.name} href={to.entity(entity.name)} className="chip">
      <Icon name={entity.type} />
      <span>{entity.name}</span>
      <ToneMark tone={entity.sentiment?.label} />
    </Link>
  ));
}

export function When({ at }: { at: string }) {
  return (
    <time dateTime={at} title={moment(at)}>
      {fromNow(at)}
    </time>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <button type="button" className="quiet small" aria-label={label} title={label} onClick={onClick}>
      <Icon name="close" />
    </button>
  );
}
