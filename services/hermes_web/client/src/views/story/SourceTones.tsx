import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { Panel } from "../../components/Page";
import { number, signed } from "../../text/format";

type Source = Schema<"SourceTone">;

/** Each source's mean tone beside its own headline, from the harshest to the kindest. */
export function SourceTones({ sources }: { sources: Source[] }) {
  const judgedFirst = (source: Source) => source.score ?? 2;
  return (
    <Panel title="How the sources differ">
      <table className="source-tones">
        <thead>
          <tr>
            <th>Source, and its newest headline</th>
            <th className="numeric">Documents</th>
            <th className="chart wide-only">
              <span className="spread">
                <span>Negative</span> <span>Positive</span>
              </span>
            </th>
            <th className="numeric">Tone</th>
          </tr>
        </thead>
        <tbody>
          {sources
            .toSorted((one, other) => judgedFirst(one) - judgedFirst(other))
            .map((source) => (
              <Row key={source.source} of={source} />
            ))}
        </tbody>
      </table>
    </Panel>
  );
}

function Row({ of: { source, latest, count, score, query } }: { of: Source }) {
  const tone = score !== null && score < 0 ? "negative" : "positive";
  return (
    <tr>
      <th scope="row">
        {source}
        {latest && (
          <Link href={to.document(latest.document)} className="plain clamped" dir="auto">
            {latest.title}
          </Link>
        )}
      </th>
      <td className="numeric">
        <Link href={to.search(query)} className="count">
          {number(count)}
        </Link>
      </td>
      <td className="wide-only">
        <div className="lean">
          {score !== null && <i className={tone} style={{ width: `${50 * Math.abs(score)}%` }} />}
        </div>
      </td>
      <td className="numeric">{score === null ? <small>Not judged</small> : signed(score)}</td>
    </tr>
  );
}
