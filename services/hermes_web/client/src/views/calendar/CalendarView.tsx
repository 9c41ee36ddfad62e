import { Link } from "wouter";
import { to, useParameters } from "../../addresses";
import { api, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { Quotation } from "../../components/Documents";
import { Icon } from "../../components/Icon";
import { Empty, Loaded } from "../../components/Loaded";
import { Columns, Page, Panel } from "../../components/Page";
import { day, plural, shifted, today } from "../../text/format";
import { Offers } from "./Offers";
import { Weeks } from "./Weeks";
import "./calendar.css";

const DAYS = 35;

export function CalendarView() {
  const [{ from = "", q = "" }, change] = useParameters();
  const start = mondayOf(/^[12]\d{3}-\d\d-\d\d$/.test(from) && Date.parse(from) ? from : today());
  const calendar = api.useQuery("get", "/api/calendar", { params: { query: { start, days: DAYS, q } } }, LIVE);
  // Unless another time was asked for, the list leaves out what is already over.
  const listed = (days: Schema<"Day">[]) => days.filter((each) => from || each.date >= today());
  const turn = (days: number) => change({ from: shifted(start, days) });
  const paging = (
    <div className="row tight">
      <button type="button" onClick={() => change({ from: undefined })}>
        Today
      </button>
      <button type="button" aria-label="Earlier weeks" onClick={() => turn(-DAYS)}>
        <Icon name="left" />
      </button>
      <button type="button" aria-label="Later weeks" onClick={() => turn(DAYS)}>
        <Icon name="right" />
      </button>
    </div>
  );
  const filter = (
    <form
      className="picker"
      onSubmit={(event) => {
        event.preventDefault();
        change({ q: String(new FormData(event.currentTarget).get("q")) });
      }}
    >
      <input key={q} name="q" defaultValue={q} aria-label="Narrow by a query" placeholder="Narrow by a query" />
      <button type="submit">Apply</button>
    </form>
  );
  return (
    <Page title="Calendar" below="The days that your documents name as still to come." actions={filter}>
      <Columns side={<Offers query={q} />}>
        <Panel title={`${day(start)} to ${day(shifted(start, DAYS - 1))}`} extra={paging}>
          <Weeks start={start} length={DAYS} days={calendar.data ?? []} />
        </Panel>
        <Panel title="What is coming">
          <Loaded query={calendar}>{(days) => <Agenda days={listed(days)} />}</Loaded>
        </Panel>
      </Columns>
    </Page>
  );
}

function mondayOf(date: string): string {
  return shifted(date, -((new Date(date).getUTCDay() + 6) % 7));
}

function Agenda({ days }: { days: Schema<"Day">[] }) {
  const newest = api.useQuery(
    "get",
    "/api/search",
    { params: { query: { sort: "newest", limit: 1 } } },
    { enabled: !days.length },
  );
  const written = newest.data?.results[0]?.published?.slice(0, 10);
  if (!days.length) {
    return (
      <Empty icon="calendar" title="Nothing is announced for these weeks">
        A day shows here when a text says that something will happen on it.{" "}
        {written && written < shifted(today(), -DAYS) && (
          <Link href={`/calendar?from=${written}`}>Go to {day(written)}, the date of your newest document.</Link>
        )}
      </Empty>
    );
  }
  return (
    <ol className="divided">
      {days.map(({ date, count, query, quotations }) => (
        <li key={date} className="agenda-day">
          <div>
            <h3>{day(date, { weekday: "short", day: "numeric", month: "short" })}</h3>
            <Link href={to.search(query)} className="count">
              {plural(count, "document")}
            </Link>
          </div>
          <div className="stack">
            {quotations.map((quotation) => (
              <Quotation key={quotation.document} of={quotation} />
            ))}
          </div>
        </li>
      ))}
    </ol>
  );
}
