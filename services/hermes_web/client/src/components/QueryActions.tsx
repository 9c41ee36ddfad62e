import { to } from "../addresses";
import { NewAlertButton } from "../views/alerts/NewAlert";
import { DialogButton } from "./Dialog";
import { Icon } from "./Icon";

const FORMATS = [
  { format: "csv", name: "CSV", use: "One row for each document, for a spreadsheet." },
  { format: "jsonl", name: "JSON Lines", use: "Whole documents, with every annotation." },
  { format: "parquet", name: "Parquet", use: "The same rows, typed. The server needs the parquet extra." },
];

/** What can be done with any query. */
export function QueryActions({ query, name }: { query: string; name?: string }) {
  return (
    <>
      <NewAlertButton query={query} name={name} />
      <DialogButton icon="download" label="Export">
        {(close) => (
          <>
            <p>Every match is exported, copies included.</p>
            <ul className="divided close">
              {FORMATS.map(({ format, name, use }) => (
                <li key={format} className="spread">
                  <span className="muted">{use}</span>
                  <a className="button" href={to.export(query, format)} onClick={close}>
                    <Icon name="download" />
                    {name}
                  </a>
                </li>
              ))}
            </ul>
          </>
        )}
      </DialogButton>
    </>
  );
}
