import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { to, useParameters } from "../../addresses";
import { api, type Schema, upload } from "../../api/client";
import { LIVE } from "../../api/live";
import { EntityPicker } from "../../components/Completion";
import { Confirmation, DialogButton } from "../../components/Dialog";
import { FileButton } from "../../components/FileButton";
import { FollowAllButton } from "../../components/Following";
import { chosen, Select } from "../../components/Form";
import { Icon } from "../../components/Icon";
import { Empty, Loaded, Problem } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { QueryActions } from "../../components/QueryActions";
import { Results } from "../../components/Results";
import { number } from "../../text/format";
import { MattersOf } from "../screening/MattersOf";
import { Names } from "./Names";
import { Standings } from "./Standings";

type List = Schema<"Watchlist">;

const PERIODS = { "7": "7 days", "30": "30 days", "90": "90 days", "365": "A year" };
const PAGE = 25;

export function Watchlist({ list }: { list: List }) {
  const path = { name: list.name };
  const query = `list:${list.name}`;
  const save = api.useMutation("put", "/api/watchlists/{name}");
  const read = api.useMutation("post", "/api/watchlists/{name}/import");
  // Until the list is fetched again, a further change builds on the one that is being saved.
  const members = save.isPending ? save.variables.body.entities : list.entities;
  const latest = save.submittedAt > read.submittedAt ? save : read;
  const replace = (entities: string[]) => save.mutate({ params: { path }, body: { entities } });
  return (
    <>
      <div className="row watchlist-tools">
        <EntityPicker label="Add an entity" verb="Add" onPick={(name) => replace([...members, name])} />
        <FileButton
          label="Import a file"
          accept=".csv,.tsv,.txt,.xlsx,.xls,.ods"
          onFiles={([file]) => file && read.mutate({ params: { path }, ...upload(file) })}
        />
        {members.length > 0 && <FollowAllButton names={members} />}
        <QueryActions query={query} name={list.name} />
        <DeleteButton list={list} />
      </div>
      <Problem error={save.error ?? read.error} />
      {list.entities.length ? (
        <>
          <Names
            list={list.name}
            added={(latest.data?.report ?? []).map(({ name }) => name)}
            onChoose={(name, entity) => replace(members.map((other) => (other === name ? entity : other)))}
          />
          <Comparison list={list} onRemove={(name) => replace(members.filter((other) => other !== name))} />
          <Panel
            title="Latest documents"
            extra={
              <Link href={to.search(query)} className="count">
                Open as a search
              </Link>
            }
          >
            <Results
              q={query}
              sort="newest"
              limit={8}
              empty={<p className="muted">No document names any of them yet.</p>}
            />
          </Panel>
        </>
      ) : (
        <div className="panel">
          <Empty icon="watchlist" title="This list is empty">
            Add entities by name, or import a client list as CSV or Excel.
          </Empty>
        </div>
      )}
    </>
  );
}

function Comparison({ list, onRemove }: { list: List; onRemove: (name: string) => void }) {
  const [parameters, change] = useParameters();
  const [page, setPage] = useState(0);
  const days = chosen(PERIODS, parameters.days, "30");
  const total = list.entities.length;
  const offset = PAGE * Math.min(page, Math.ceil(total / PAGE) - 1);
  const standings = api.useQuery(
    "get",
    "/api/watchlists/{name}",
    { params: { path: { name: list.name }, query: { days: Number(days), offset, limit: PAGE } } },
    { ...LIVE, placeholderData: keepPreviousData },
  );
  const period = (
    <div className="row">
      <small>Up to the newest document</small>
      <Select bare label="Period" options={PERIODS} value={days} onChange={(value) => change({ days: value })} />
    </div>
  );
  const during = standings.data?.[0]?.period;
  return (
    <>
      <Panel title="Side by side" extra={period}>
        <Loaded query={standings}>{(rows) => <Standings rows={rows} onRemove={onRemove} />}</Loaded>
        {total > PAGE && (
          <div className="row end">
            <small>
              {number(offset + 1)} to {number(Math.min(total, offset + PAGE))} of {number(total)}
            </small>
            <button
              type="button"
              aria-label="Earlier entities"
              disabled={!offset}
              onClick={() => setPage(offset / PAGE - 1)}
            >
              <Icon name="left" />
            </button>
            <button
              type="button"
              aria-label="Later entities"
              disabled={offset + PAGE >= total}
              onClick={() => setPage(offset / PAGE + 1)}
            >
              <Icon name="right" />
            </button>
          </div>
        )}
      </Panel>
      {during && <MattersOf list={list.name} during={during} />}
    </>
  );
}

function DeleteButton({ list: { name } }: { list: List }) {
  const remove = api.useMutation("delete", "/api/watchlists/{name}");
  return (
    <DialogButton icon="bin" label="Delete" title={`Delete the watchlist ${name}`}>
      {() => (
        <Confirmation
          verb="Delete the list"
          action={remove}
          onConfirm={() => remove.mutate({ params: { path: { name } } })}
        >
          It goes for every user, and alerts that use <code>list:{name}</code> stop working. No document is deleted.
        </Confirmation>
      )}
    </DialogButton>
  );
}
