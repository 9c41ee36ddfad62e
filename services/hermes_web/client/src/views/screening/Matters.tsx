import { Link } from "wouter";
import { isWebAddress, to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Icon } from "../../components/Icon";
import { Notice, Problem } from "../../components/Loaded";
import { capitalised, day, plural } from "../../text/format";
import { useFirst } from "./useFirst";
import "./screening.css";

type Party = Schema<"Screened">;
type Matter = Schema<"Matter">;
type Finding = Schema<"Finding">;

const FIRST_MATTERS = 10;
const FIRST_QUOTES = 2;
const STAGES: Record<Matter["stage"], { label: string; tone: string }> = {
  alleged: { label: "Alleged, not proven", tone: "time" },
  investigated: { label: "Under investigation, not proven", tone: "time" },
  charged: { label: "Charged or sued, not proven", tone: "time" },
  established: { label: "Reported as established", tone: "negative" },
  cleared: { label: "Cleared", tone: "positive" },
};
const DOUBTFUL = { label: "An uncertain reading", tone: "neutral" };

export function StageBadge({ stage, doubtful }: { stage: Matter["stage"]; doubtful?: boolean }) {
  const { label, tone } = doubtful ? DOUBTFUL : STAGES[stage];
  return <span className={`badge ${tone}`}>{label}</span>;
}

export function Matters({ party, matters }: { party: Party; matters: Matter[] }) {
  const [shown, more] = useFirst(matters, FIRST_MATTERS, "matter");
  return (
    <>
      <div className="divided">
        {shown.map((matter) => (
          <MatterEntry key={matter.findings.at(-1)?.id} party={party} matter={matter} />
        ))}
      </div>
      {more}
    </>
  );
}

function MatterEntry({ party, matter }: { party: Party; matter: Matter }) {
  // One sentence may give several types, and is quoted once.
  const sentences = Map.groupBy(matter.findings, ({ document, evidence }) => `${document} ${evidence}`);
  const [quotes, more] = useFirst([...sentences], FIRST_QUOTES, "sentence");
  const facts = [
    ![party.name, party.resolution.entity].includes(matter.party) && `Concerns ${matter.party}`,
    [...new Set([day(matter.first), day(matter.last)])].join(" to "),
    plural(matter.documents, "document") +
      (matter.sources.length ? ` from ${plural(matter.sources.length, "source")}` : ""),
    matter.types.length > 1 && `also reported as ${matter.types.slice(1).join(", ")}`,
  ];
  return (
    <article className="matter">
      <header>
        <div className="row">
          <h3>{matter.doubtful ? `Possibly ${matter.type}` : capitalised(matter.type)}</h3>
          <StageBadge stage={matter.stage} doubtful={matter.doubtful} />
          {matter.confirmed && <span className="badge accent">Confirmed</span>}
        </div>
        <Verdicts findings={matter.findings} of="matter" />
      </header>
      <p className="muted">{facts.filter(Boolean).join(" · ")}</p>
      {quotes.map(([key, findings]) => (
        <Quote key={key} findings={findings} isAlone={sentences.size === 1} />
      ))}
      {more}
    </article>
  );
}

function Quote({ findings, isAlone }: { findings: Finding[]; isAlone: boolean }) {
  const [finding] = findings;
  if (!finding) return null;
  const { verdict } = finding;
  return (
    <blockquote>
      <p>{finding.evidence}</p>
      <footer>
        <small>
          {!finding.dated && "Undated, fetched "}
          {[day(finding.written), finding.source].filter(Boolean).join(" · ")} ·{" "}
          <Link href={to.document(finding.document)}>
            {finding.title && finding.title !== finding.evidence ? finding.title : "Open the document"}
          </Link>{" "}
          {isWebAddress(finding.url) && (
            <a href={finding.url} target="_blank" rel="noreferrer" aria-label="Open the original" title="Original">
              <Icon name="outside" />
            </a>
          )}
          {verdict && ` · Marked ${verdict.ruling} by ${verdict.user} on ${day(verdict.time)}`}
        </small>
        {!isAlone && <Verdicts findings={findings} of="finding" />}
      </footer>
    </blockquote>
  );
}

/** It sends the ids of the findings, so that a verdict covers none that arrived after the view was drawn. */
function Verdicts({ findings, of }: { findings: Finding[]; of: "matter" | "finding" }) {
  const judge = api.useMutation("post", "/api/verdicts");
  const action = (verdict: Schema<"NewVerdict">["verdict"], label: string, name: string) => (
    <button
      type="button"
      className={of === "matter" ? "small" : "small quiet"}
      aria-label={name}
      aria-busy={judge.isPending}
      onClick={() => judge.isPending || judge.mutate({ body: { verdict, findings: findings.map(({ id }) => id) } })}
    >
      {label}
    </button>
  );
  const isOpen = findings.some(({ verdict }) => !verdict);
  return (
    <>
      <div className="row tight verdicts">
        {isOpen && action("confirmed", "Confirm", `Confirm this ${of}`)}
        {isOpen && action("wrong", "Wrong", `Wrong: dismiss this ${of}`)}
        {findings.some(({ verdict }) => verdict) && action("undo", "Undo", `Undo the verdict on this ${of}`)}
      </div>
      <Problem error={judge.error} />
      {Boolean(judge.data?.pending.length) && (
        <Notice>The verdict is kept. Searches will follow it once the documents are tagged again.</Notice>
      )}
    </>
  );
}
