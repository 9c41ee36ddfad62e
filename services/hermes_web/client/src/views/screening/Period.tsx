import { useState } from "react";
import { Field, Select } from "../../components/Form";

const DATES = "dates";
const RANGE = /^(\d{4}-\d\d-\d\d)?\.\.(\d{4}-\d\d-\d\d)?$/;
const USUAL: Record<string, string> = {
  "": "All time",
  "now-30d..": "Last 30 days",
  "now-1y..": "Last year",
  "now-5y..": "Last 5 years",
  [DATES]: "Between dates",
};

/** A period as a query writes it. One that is neither usual nor two dates, as an address may give, is kept. */
export function Period({ value, onChange }: { value: string; onChange: (period: string) => void }) {
  const [isRange, setRange] = useState(RANGE.test(value));
  const [, first = "", last = ""] = RANGE.exec(value) ?? [];
  const between = (from: string, until: string) => onChange(from || until ? `${from}..${until}` : "");

  function choose(option: string) {
    setRange(option === DATES);
    onChange(option === DATES ? "" : option);
  }

  const options = isRange || Object.hasOwn(USUAL, value) ? USUAL : { ...USUAL, [value]: value };
  return (
    <>
      <Select label="Period" options={options} value={isRange ? DATES : value} onChange={choose} />
      {isRange && (
        <>
          <Field label="From" type="date" value={first} onChange={(event) => between(event.target.value, last)} />
          <Field label="To" type="date" value={last} onChange={(event) => between(first, event.target.value)} />
        </>
      )}
    </>
  );
}
