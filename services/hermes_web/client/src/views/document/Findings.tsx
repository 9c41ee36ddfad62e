/** A document's annotations, listed beside its text. */
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { ToneBadge } from "../../components/Chips";
import { Icon } from "../../components/Icon";
import { Notice } from "../../components/Loaded";
import { Details, Panel } from "../../components/Page";
import { capitalised, language, relation, signed, validity } from "../../text/format";
import { quote } from "../../text/query";
import { cutter } from "../../text/spans";
import { StageBadge } from "../screening/Matters";

type Document = Schema<"TaggedDocument">;

const SHOWN_AT_FIRST = 10;
const MOST_SHOWN = 300;
const IDENTIFIER_NAMES = { iban: "IBAN", phone: "Phone", email: "Mail address", amount: "Amount" };

export function Findings({ document }: { document: Document }) {
  const cut = useMemo(() => cutter(document.text), [document.text]);
  const words = (stretch: Schema<"Mention"> | Schema<"Role">) =>
    (stretch.in_title ? cutter(document.title ?? "") : cut)(stretch);
  const name = (at: number) => {
    const mention = document.mentions[at];
    return mention && (mention.entity ?? words(mention));
  };
  const identifiers = [...new Map(document.identifiers.map((found) => [found.value, found])).values()];
  return (
    <>
      <Overview document={document} />
      <List title="Risks" items={document.risks}>
        {(risk) => <Risk document={document} risk={risk} />}
      </List>
      <List title="Marked wrong" items={document.wrong_risks}>
        {(risk) => <Risk document={document} risk={risk} />}
      </List>
      <List title="Entities" items={document.entities}>
        {(entity) => (
          <div className="spread">
            <Link href={to.entity(entity.name)} className="plain entity">
              <Icon name={entity.type} />
              <span>
                {entity.name} {!entity.linked && <small>not linked</small>}
              </span>
            </Link>
            {entity.sentiment && entity.sentiment.label !== "neutral" && <ToneBadge tone={entity.sentiment.label} />}
          </div>
        )}
      </List>
      <List title="Events" items={document.events}>
        {({ type, roles }) => (
          <>
            <span className="badge event">{capitalised(type)}</span>
            <Details of={Object.fromEntries(roles.map((role) => [capitalised(role.role), words(role)]))} />
          </>
        )}
      </List>
      <List title="Relations" items={document.relations}>
        {({ head, type, tail }) => (
          <>
            {name(head)} <span className="muted">{relation(type)}</span> {name(tail)}
          </>
        )}
      </List>
      <List title="Quotations" items={document.quotations}>
        {(quotation) => {
          const speaker = quotation.entity === null ? undefined : document.entities[quotation.entity]?.name;
          return (
            <>
              <div className="clamped" dir="auto">
                “{cut(quotation)}”
              </div>
              {speaker ? <Link href={to.entity(speaker)}>{speaker}</Link> : <small>Speaker not known</small>}
            </>
          );
        }}
      </List>
      <List title="Identifiers" items={identifiers}>
        {({ type, value }) => (
          <div className="spread">
            <Link href={to.search(quote(value))} className="plain">
              {value}
            </Link>
            <small>{IDENTIFIER_NAMES[type]}</small>
          </div>
        )}
      </List>
      <List title="Times" items={document.times}>
        {(time) => (
          <div className="spread">
            <span>{cut(time)}</span>
            <code>{time.value}</code>
          </div>
        )}
      </List>
    </>
  );
}

function Risk({ document, risk }: { document: Document; risk: Schema<"Risk"> }) {
  const party = document.entities[risk.entity]?.name ?? "";
  const [start = 0, end = 0] = (risk.sentence !== null && document.sentences[risk.sentence]) || [];
  return (
    <div className="risk">
      <div>
        <Link href={to.screening({ names: [party] })} title={`Screen ${party}`}>
          {party}
        </Link>
        : {risk.type}
      </div>
      <div className="row tight">
        <StageBadge stage={risk.stage} />
        {risk.confirmed ? (
          <span className="badge accent">Confirmed</span>
        ) : (
          <small>score {risk.score.toFixed(2)}</small>
        )}
      </div>
      <small dir="auto">“{risk.sentence === null ? document.title : cutter(document.text)({ start, end })}”</small>
    </div>
  );
}

function Overview({ document }: { document: Document }) {
  const { sentiment, topics } = document;
  if (!Object.keys(document.versions).length) return <Notice>This document has not been tagged yet.</Notice>;
  const unjudged = `Not judged in ${document.language ? language(document.language) : "this language"}`;
  return (
    <Panel title="At a glance">
      <Details
        of={{
          Tone: sentiment ? (
            <>
              <ToneBadge tone={sentiment.label} /> <small>{signed(sentiment.score)}</small>
            </>
          ) : (
            unjudged
          ),
          Topics: topics.length > 0 && (
            <ul>
              {topics.map(({ label }) => (
                <li key={label}>
                  <Link href={to.search(`topic:${quote(label)}`)} className="plain">
                    {capitalised(label)}
                  </Link>
                </li>
              ))}
            </ul>
          ),
          Validity: document.validity && validity(document.validity),
        }}
      />
    </Panel>
  );
}

function List<Item>({ title, items, children }: { title: string; items: Item[]; children: (item: Item) => ReactNode }) {
  const [isWhole, setWhole] = useState(false);
  if (!items.length) return null;
  const toggle = items.length > SHOWN_AT_FIRST && (
    <button type="button" className="quiet small" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Fewer" : `${Math.min(items.length, MOST_SHOWN) - SHOWN_AT_FIRST} more`}
    </button>
  );
  return (
    <Panel title={title} extra={toggle}>
      <ul className="findings">
        {items.slice(0, isWhole ? MOST_SHOWN : SHOWN_AT_FIRST).map((item) => (
          <li key={JSON.stringify(item)}>{children(item)}</li>
        ))}
      </ul>
    </Panel>
  );
}
