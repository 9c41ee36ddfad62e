import { Link } from "wouter";
import { to, useParameters } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Empty, Loaded, Notice } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { Passages, passageAnchor } from "../../components/Passages";
import { day, plural } from "../../text/format";
import { Narrowing } from "./Narrowing";
import "./ask.css";

type Answer = Schema<"Answer">;

export function AskView() {
  const [{ question = "", in: within, asked }] = useParameters();
  const answer = api.useQuery(
    "get",
    "/api/ask",
    { params: { query: { question, in: within, asked } } },
    { enabled: Boolean(question) },
  );
  if (!question) {
    return (
      <Page title="Ask">
        <Empty icon="search" title="Type a question in the search box" />
      </Page>
    );
  }
  const search = (
    <Link href={to.search(question)} className="button quiet">
      Search for these words
    </Link>
  );
  return (
    <Page title={question} above="Question" actions={search}>
      <Columns side={<Narrowing key={`${within} ${asked}`} />}>
        <Loaded query={answer}>{(found) => <Answered answer={found} />}</Loaded>
      </Columns>
    </Page>
  );
}

function Answered({ answer }: { answer: Answer }) {
  const { claims = [], passages = [], notes = [] } = answer;
  const heading = answer.answer ? (answer.is_sure ? "Answer" : "Possible answer") : "The sources disagree";
  return (
    <>
      {claims.length > 0 ? (
        <Panel title={heading}>
          <ul className="divided close">
            {claims.map((claim, at) => (
              <Claim key={claim.answer} claim={claim} isOther={at > 0 && Boolean(answer.answer)} />
            ))}
          </ul>
        </Panel>
      ) : (
        <Panel title="No answer was found">
          <p className="muted">
            {passages.length ? "These passages come nearest." : "No document has the words of the question."}
          </p>
        </Panel>
      )}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {passages.length > 0 && (
        <Panel title="Passages">
          <Passages passages={passages} />
        </Panel>
      )}
    </>
  );
}

function Claim({ claim, isOther }: { claim: Schema<"Claim">; isOther: boolean }) {
  return (
    <li className={isOther ? "claim other" : "claim"}>
      <q dir="auto">{claim.answer}</q>
      <div className="byline">
        {isOther && <span className="badge time">{claim.is_overtaken ? "Earlier" : "Others say"}</span>}
        {claim.time && !claim.answer.includes(claim.time) && <span className="badge neutral">{claim.time}</span>}
        <span className="source">{plural(claim.sources, "source")}</span>
        {claim.published && <time dateTime={claim.published}>{day(claim.published)}</time>}
        {claim.passages.map((at) => (
          <a key={at} href={`#${passageAnchor(at)}`}>
            Passage {at + 1}
          </a>
        ))}
      </div>
    </li>
  );
}
