import { Link } from "wouter";
import { to } from "../../addresses";
import type { Schema } from "../../api/client";
import { Sparkline } from "../../charts/Sparkline";
import { netTone, ToneBar, toneAddress } from "../../charts/ToneBar";
import { RemoveButton } from "../../components/Chips";
import { FollowButton } from "../../components/Following";
import { number, signed } from "../../text/format";

export function Standings({ rows, onRemove }: { rows: Schema<"Standing">[]; onRemove: (name: string) => void }) {
  const most = Math.max(1, ...rows.flatMap((row) => row.daily));
  return (
    <table className="standings">
      <thead>
        <tr>
          <th>Entity</th>
          <th className="numeric">Documents</th>
          <th className="numeric wide-only">With risks</th>
          <th className="chart wide-only">By day</th>
          <th className="numeric wide-only">Negative</th>
          <th>Tone</th>
          <th className="numeric wide-only">Positive</th>
          <th className="numeric wide-only">Net</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {rows
          .toSorted((one, other) => other.count - one.count)
          .map((row) => {
            const toned = (tone: "negative" | "positive") => (
              <td className="numeric wide-only">
                <Link href={toneAddress(row.query, tone)} className={`count toned ${row[tone] ? tone : "neutral"}`}>
                  {number(row[tone])}
                </Link>
              </td>
            );
            return (
              <tr key={row.name}>
                <th scope="row">
                  <Link href={to.entity(row.name)} className="plain">
                    {row.name}
                  </Link>
                </th>
                <td className="numeric">
                  <Link href={to.search(row.query)} className="count">
                    {number(row.count)}
                  </Link>
                </td>
                <td className="numeric wide-only">
                  <Link
                    href={to.search(`${row.query} risk:any`)}
                    className={`count toned ${row.risks ? "negative" : "neutral"}`}
                  >
                    {number(row.risks)}
                  </Link>
                </td>
                <td className="wide-only">
                  <Sparkline values={row.daily} most={most} label={`At most ${Math.max(...row.daily)} in a day`} />
                </td>
                {toned("negative")}
                <td>{row.count > 0 && <ToneBar of={row} />}</td>
                {toned("positive")}
                <td className="numeric wide-only">{row.count > 0 && signed(netTone(row))}</td>
                <td className="numeric">
                  <FollowButton name={row.name} compact />
                  <RemoveButton label={`Remove ${row.name}`} onClick={() => onRemove(row.name)} />
                </td>
              </tr>
            );
          })}
      </tbody>
    </table>
  );
}
