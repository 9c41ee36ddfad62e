import { useId, useState } from "react";
import { type Screening, to, useParameters } from "../../addresses";
import { api } from "../../api/client";
import { Field, Select } from "../../components/Form";
import { Icon } from "../../components/Icon";
import { Empty, Loaded, Problem } from "../../components/Loaded";
import { Page } from "../../components/Page";
import { Parties, useScreening } from "./Parties";
import { Period } from "./Period";

const LONGEST_ADDRESS = 8000; // Proxies commonly refuse a longer one.

export function ScreeningView() {
  const [{ names, list, during, q }] = useParameters();
  const asked: Screening = { names: list ? [] : lines(names), list, during, q };
  const isAsked = Boolean(list || asked.names?.length);
  const downloads = (
    <>
      <a className="button" href={to.screeningReport(asked, "html")}>
        <Icon name="download" />
        Report
      </a>
      <a className="button" href={to.screeningReport(asked, "csv")}>
        <Icon name="download" />
        CSV
      </a>
    </>
  );
  return (
    <Page
      title="Screening"
      below="Each party's adverse matters, once each and the worst first."
      actions={isAsked && downloads}
    >
      <Request key={to.screening(asked)} asked={asked} />
      {isAsked ? (
        <Result asked={asked} />
      ) : (
        <div className="panel">
          <Empty icon="shield" title="Whom shall Hermes screen?">
            Type names as your records have them, or choose a watchlist.
          </Empty>
        </div>
      )}
    </Page>
  );
}

function Request({ asked }: { asked: Screening }) {
  const id = useId();
  const [, change] = useParameters();
  const lists = api.useQuery("get", "/api/watchlists").data ?? [];
  const [list, setList] = useState(asked.list ?? "");
  const [during, setDuring] = useState(asked.during ?? "");
  const [problem, setProblem] = useState("");
  const choices = [...new Set([...lists.map(({ name }) => name), list].filter(Boolean))];

  function submit(values: FormData) {
    const names = lines(String(values.get("names") ?? ""));
    const isTooLong = to.screeningReport({ names }, "html").length > LONGEST_ADDRESS;
    setProblem(isTooLong ? "These are too many names to type. Import them as a watchlist, and screen that." : "");
    if (!isTooLong) change({ names: names.join("\n"), list, during, q: String(values.get("q")).trim() });
  }

  return (
    <form
      className="panel screening-request"
      onSubmit={(event) => {
        event.preventDefault();
        submit(new FormData(event.currentTarget));
      }}
    >
      <div className="screening-terms">
        <Select
          label="Parties"
          options={{ "": "Names that I type", ...Object.fromEntries(choices.map((name) => [name, `List: ${name}`])) }}
          value={list}
          onChange={setList}
        />
        <Period value={during} onChange={setDuring} />
        <Field label="Only in documents that match" name="q" defaultValue={asked.q} placeholder="Any document" />
      </div>
      {!list && (
        <div className="field">
          <label htmlFor={id}>Names or tickers, one on each line</label>
          <textarea id={id} name="names" rows={3} required spellCheck={false} defaultValue={asked.names?.join("\n")} />
        </div>
      )}
      <Problem error={problem} />
      <button type="submit" className="primary">
        Screen
      </button>
    </form>
  );
}

function Result({ asked }: { asked: Screening }) {
  return (
    <Loaded query={useScreening(asked)}>
      {({ summary, parties }) => (
        <>
          <p role="status">
            <strong>{summary}</strong>{" "}
            <span className="muted">These are a model's readings of reports, not facts. Read the source first.</span>
          </p>
          <Parties key={to.screening(asked)} parties={parties} />
        </>
      )}
    </Loaded>
  );
}

function lines(text = ""): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
