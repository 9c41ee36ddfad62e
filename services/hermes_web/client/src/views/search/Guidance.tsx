import { Link } from "wouter";
import { to } from "../../addresses";
import { DialogButton } from "../../components/Dialog";
import { Empty } from "../../components/Loaded";
import { quote } from "../../text/query";

const EXAMPLES = {
  "Who bought the shipyard?": "A question, answered with a quotation",
  '"interest rates" -mortgage': "A phrase, without a word",
  "(cut OR hike) econom*": "Either word, and a word that starts so",
  "=AIDS Gaddafi~": "Exactly that word, and one that may be spelt a little differently",
  'title:"joint venture"': "In the title only",
  "DE89 3704 0044 0532 0130 00": "An IBAN, phone number or amount, however it is spaced",
  'speaker:"Jerome Powell"': "With a quotation of this speaker",
  "has:iban": "With an IBAN. Also phone, email, amount and quotation",
  'entity:"Federal Reserve"': "An entity, however it was spelt",
  'entity:"Federal Reserve" sentiment:negative': "The tone toward that entity",
  "list:counterparties": "Any entity on a watchlist",
  "event:acquisition topic:economy": "An event, and a topic",
  "kind:mail source:example.com lang:en": "Kind, source and language",
  "published:2025-01..2025-03": "When it was written",
  "about:2026-Q1": "A time that the text names",
  "valid:now": "Offers and notices that still hold",
};

export function SyntaxButton() {
  return (
    <DialogButton icon="help" label="Syntax" title="How to write a query" className="quiet">
      {() => (
        <table>
          <tbody>
            {Object.entries(EXAMPLES).map(([query, meaning]) => (
              <tr key={query}>
                <td>
                  <code>{query}</code>
                </td>
                <td className="muted">{meaning}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </DialogButton>
  );
}

export function NoMatches({ query, suggestions }: { query: string; suggestions: Record<string, string[]> }) {
  const meant = Object.entries(suggestions).flatMap(([typed, names]) => names.map((name) => ({ typed, name })));
  const corrected = (typed: string, name: string) =>
    query.replace(query.includes(quote(typed)) ? quote(typed) : typed, () => quote(name));
  return (
    <div className="panel">
      <Empty icon="search" title={query ? "Nothing matches" : "There are no documents yet"}>
        {query &&
          (meant.length
            ? "No document names that entity. Did you mean one of these?"
            : "Try fewer words, or take a filter away. An alert can tell you when a match arrives.")}
        <div className="row">
          {meant.map(({ typed, name }) => (
            <Link key={typed + name} className="chip" href={to.search(corrected(typed, name))}>
              {name}
            </Link>
          ))}
        </div>
      </Empty>
    </div>
  );
}
