import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, http, upload } from "../../api/client";
import { FileButton } from "../../components/FileButton";
import { Field, Form } from "../../components/Form";
import { Notice, Problem } from "../../components/Loaded";
import { Panel } from "../../components/Page";
import { plural } from "../../text/format";

const MOST_REFUSALS_SHOWN = 5;

export function AddFeed() {
  const add = api.useMutation("post", "/api/sources");

  function submit(field: (name: string) => string, form: HTMLFormElement) {
    const typed = field("url").trim();
    const url = typed.includes("://") ? typed : `https://${typed}`;
    add.mutate({ body: { url, collection: field("collection").trim() || null } }, { onSuccess: () => form.reset() });
  }

  return (
    <Panel title="Add a feed">
      <Form verb="Add feed" action={add} onSubmit={submit}>
        <Field
          label="Address"
          name="url"
          required
          inputMode="url"
          hint="An RSS, Atom or JSON feed, or a site that has one."
        />
        <Field label="Collection" name="collection" placeholder="public" />
      </Form>
      {add.data && <Notice>Now following {add.data.map((source) => source.name).join(", ")}.</Notice>}
    </Panel>
  );
}

/** One file that fails does not stop the rest. */
async function push(files: File[], collection: string) {
  const outcome = { documents: 0, refusals: [] as string[] };
  for (const file of files) {
    try {
      const query = { name: file.name, collection: collection || undefined, wait: true };
      const { data } = await http.POST("/api/documents", { params: { query }, ...upload(file) });
      outcome.documents += data?.ids.length ?? 0;
      outcome.refusals = outcome.refusals.concat(data?.failed.map(({ origin, cause }) => `${origin}: ${cause}`) ?? []);
    } catch (error) {
      outcome.refusals.push(`${file.name}: ${(error as Error).message}`);
    }
  }
  return outcome;
}

export function DropFiles() {
  const [collection, setCollection] = useState("");
  const [isOver, setOver] = useState(false);
  const send = useMutation({ mutationFn: (files: File[]) => push(files, collection.trim()) });
  const refusals = send.data?.refusals ?? [];
  return (
    <Panel title="Add files">
      <section
        className="drop"
        aria-label="Drop files here"
        data-over={isOver}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          send.mutate(Array.from(event.dataTransfer.files));
        }}
      >
        <p className="muted">Drop PDF, Word, HTML, mail, CSV, JSON or ZIP files here.</p>
        <FileButton label="Choose files" multiple onFiles={send.mutate} />
      </section>
      <Field
        label="Collection for the files"
        value={collection}
        onChange={(event) => setCollection(event.target.value)}
        placeholder="private for mail and documents, else public"
      />
      {send.isPending && <Notice>Reading {plural(send.variables.length, "file")}…</Notice>}
      {send.data && (
        <Notice>
          Read {plural(send.data.documents, "item")}
          {refusals.length > 0 && `, with ${plural(refusals.length, "failure")}`}.
        </Notice>
      )}
      {refusals.slice(0, MOST_REFUSALS_SHOWN).map((refusal) => (
        <Problem key={refusal} error={refusal} />
      ))}
    </Panel>
  );
}
