import "./charts.css";

const HEIGHT = 28;

/** Counts in order, as small bars. Sparklines that share `most` can be compared. */
export function Sparkline({ values, most, label }: { values: number[]; most: number; label: string }) {
  const bars = values.map((value, at) =>
    value ? `M${at + 0.1} ${HEIGHT}h.8v${-Math.max(2, (HEIGHT * value) / most)}h-.8z` : "",
  );
  return (
    <svg className="sparkline" viewBox={`0 0 ${values.length} ${HEIGHT}`} preserveAspectRatio="none" role="img">
      <title>{label}</title>
      <path d={bars.join("")} />
    </svg>
  );
}
