/** Matters as other views show them. */
import { Link } from "wouter";
import { type Screening, to } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { Loaded } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { PartyMatters } from "./Parties";
import { useFirst } from "./useFirst";

const FIRST_PARTIES = 3;

/** The matters of one party or of a list, with a link to their whole screening. */
export function MattersOf(screening: Screening) {
  const query = { name: screening.names?.[0], list: screening.list, during: screening.during };
  const found = api.useQuery("get", "/api/matters", { params: { query } }, { refetchOnWindowFocus: false });
  const whole = (
    <Link href={to.screening(screening)} className="count">
      Open the screening
    </Link>
  );
  return (
    <Panel title="Matters" extra={whole}>
      <Loaded query={found}>
        {({ summary, parties, parties: [first] }) => (
          <>
            <p className="muted">{screening.list ? summary : first?.summary}</p>
            {screening.list ? <MattersByParty parties={parties} /> : first && <PartyMatters party={first} />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** The parties that have matters, the worst first. */
export function MattersByParty({ parties }: { parties: Schema<"Screened">[] }) {
  const worst = parties
    .filter(({ matters }) => matters.length)
    .toSorted((one, other) => (other.matters[0]?.severity ?? 0) - (one.matters[0]?.severity ?? 0));
  const [shown, more] = useFirst(worst, FIRST_PARTIES, "party", "parties");
  return (
    <>
      {shown.map((party) => (
        <section key={party.name} className="party-matters">
          <h3>
            <Link href={to.entity(party.name)}>{party.name}</Link>
          </h3>
          <PartyMatters party={party} />
        </section>
      ))}
      {more}
    </>
  );
}
