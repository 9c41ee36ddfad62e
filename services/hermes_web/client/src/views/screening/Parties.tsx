import { Link } from "wouter";
import { type Screening, to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Panel } from "../../components/Page";
import { plural } from "../../text/format";
import { Matters } from "./Matters";
import { useFirst } from "./useFirst";

type Party = Schema<"Screened">;

const PAGE = 20;
const OUTCOMES: Record<Party["outcome"], { label: string; tone: string }> = {
  matters: { label: "Matters", tone: "negative" },
  "not checked": { label: "Not checked", tone: "time" },
  "partly checked": { label: "Partly checked", tone: "time" },
  "nothing found": { label: "Nothing found", tone: "neutral" },
  "not named": { label: "Not named", tone: "neutral" },
};

/** Each screening is audited, so it is asked for again only after a change. */
export function useScreening({ names, list, during, q }: Screening) {
  const query = { name: names, list, during, q };
  return api.useQuery("get", "/api/screen", { params: { query } }, { refetchOnWindowFocus: false });
}

/** Those with the worst matters come first, and then those of which least is known. */
export function Parties({ parties }: { parties: Party[] }) {
  const rank = ({ outcome }: Party) => Object.keys(OUTCOMES).indexOf(outcome);
  const worst = ({ matters }: Party) => matters[0]?.severity ?? 0;
  const sorted = parties.toSorted((one, other) => rank(one) - rank(other) || worst(other) - worst(one));
  const isListed = ({ matters, wrong }: Party) => matters.length + wrong.length > 0;
  const [adverse, moreAdverse] = useFirst(sorted.filter(isListed), PAGE, "party", "parties");
  const rest = sorted.filter((party) => !isListed(party));
  const [others, moreOthers] = useFirst(rest, 5 * PAGE, "party", "parties");
  return (
    <>
      {adverse.map((party) => (
        <Panel key={party.name} title={party.name} extra={<Outcome party={party} />}>
          <Account party={party} />
          <PartyMatters party={party} />
        </Panel>
      ))}
      {moreAdverse}
      {others.length > 0 && (
        <Panel title="No matter to show">
          <ul className="divided close">
            {others.map((party) => (
              <li key={party.name}>
                <div className="spread">
                  <h3>{party.name}</h3>
                  <Outcome party={party} />
                </div>
                <Account party={party} />
              </li>
            ))}
          </ul>
          {moreOthers}
        </Panel>
      )}
    </>
  );
}

/** A party's matters, with what was marked wrong folded away below them. */
export function PartyMatters({ party }: { party: Party }) {
  const wrong = party.wrong.flatMap(({ findings }) => findings).length;
  return (
    <>
      <Matters party={party} matters={party.matters} />
      {wrong > 0 && (
        <details className="marked-wrong">
          <summary>{plural(wrong, "finding")} marked wrong</summary>
          <Matters party={party} matters={party.wrong} />
        </details>
      )}
    </>
  );
}

function Outcome({ party: { outcome, matters } }: { party: Party }) {
  const { label, tone } = OUTCOMES[outcome];
  return <span className={`badge ${tone}`}>{matters.length ? plural(matters.length, "matter") : label}</span>;
}

function Account({ party: { name, resolution, summary } }: { party: Party }) {
  const { status, candidates, ties } = resolution;
  const tied = [...new Set(ties.flatMap((tie) => [tie.name, tie.party]))].filter((each) => each !== name);
  return (
    <div className="screening-account">
      <p>{summary}</p>
      <div className="row tight muted">
        {status === "matched" && (
          <span>
            Taken for <Link href={to.entity(name)}>{resolution.entity}</Link>, by {resolution.how}.
          </span>
        )}
        {status === "ambiguous" && <strong className="badge negative">Ambiguous: each of these was screened</strong>}
        {status === "not seen" && <span>Unknown name: check its spelling.</span>}
        {tied.length > 0 && <span>Merged or attached: {tied.join("; ")}.</span>}
        {status !== "ambiguous" && candidates.length > 0 && <span>Not taken for:</span>}
        {candidates.map(({ entity }) => (
          <Link key={entity} className="chip" href={to.screening({ names: [entity] })}>
            <span>{entity}</span>
          </Link>
        ))}
      </div>
    </div>
  );
}
