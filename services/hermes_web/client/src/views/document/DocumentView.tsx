import { useState } from "react";
import { Link, useLocation } from "wouter";
import { isWebAddress, to } from "../../addresses";
import { useIsAdmin } from "../../api/account";
import { api, NO_REFRESH, type Schema } from "../../api/client";
import { LIVE } from "../../api/live";
import { Confirmation, DialogButton } from "../../components/Dialog";
import { Headlines } from "../../components/Documents";
import { Icon } from "../../components/Icon";
import { Loaded } from "../../components/Loaded";
import { Columns, Details, Panel, useTitle } from "../../components/Page";
import { capitalised, language, moment } from "../../text/format";
import { quote } from "../../text/query";
import { AnnotatedText } from "./AnnotatedText";
import { Findings } from "./Findings";
import { LinkDialog } from "./LinkDialog";

type Document = Schema<"TaggedDocument">;

export function DocumentView({ id }: { id: string }) {
  const document = api.useQuery("get", "/api/documents/{document_id}", { params: { path: { document_id: id } } }, LIVE);
  useTitle(document.data?.title ?? "Document");
  return <Loaded query={document}>{(found) => <Reading document={found} />}</Loaded>;
}

function Reading({ document }: { document: Document }) {
  const [asked, setAsked] = useState<Schema<"Mention">>();
  const path = { document_id: document.id };
  const around = api.useQuery("get", "/api/documents/{document_id}/surroundings", { params: { path } }, LIVE);
  const side = (
    <>
      <Findings document={document} />
      <Pipeline document={document} history={around.data?.history} />
    </>
  );
  return (
    <>
      <Heading document={document} />
      <Columns side={side}>
        <AnnotatedText document={document} heading="h1" onAsk={setAsked} />
        <Loaded query={around}>
          {({ attachments, related, copies }) =>
            Object.entries({ Attachments: attachments, "Related coverage": related, Copies: copies }).map(
              ([title, cards]) =>
                cards.length > 0 && (
                  <Panel key={title} title={title}>
                    <Headlines cards={cards} />
                  </Panel>
                ),
            )
          }
        </Loaded>
      </Columns>
      {asked && <LinkDialog document={document} mention={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function Heading({ document }: { document: Document }) {
  const isAdmin = useIsAdmin();
  const { source, authors, published, url, parent, story } = document;
  return (
    <header className="page-head">
      <div>
        <div className="byline large">
          <span className="source">
            <Icon name={document.kind} />
            {source ? <Link href={to.search(`source:${quote(source)}`)}>{source}</Link> : capitalised(document.kind)}
          </span>
          {authors.length > 0 && <span>{authors.join(", ")}</span>}
          <span>{published ? moment(published) : "Undated"}</span>
          {parent && <Link href={to.document(parent)}>Attached to a mail</Link>}
        </div>
      </div>
      <div className="row">
        {story && (
          <Link className="button" href={to.story(story)}>
            <Icon name="article" />
            Open the story
          </Link>
        )}
        {isWebAddress(url) && (
          <a className="button" href={url} target="_blank" rel="noreferrer">
            <Icon name="outside" />
            Original
          </a>
        )}
        {isAdmin && <DeleteButton id={document.id} />}
      </div>
    </header>
  );
}

function DeleteButton({ id }: { id: string }) {
  const [, navigate] = useLocation();
  const erase = api.useMutation("delete", "/api/documents/{document_id}", {
    ...NO_REFRESH,
    onSuccess: () => navigate(to.search(""), { replace: true }),
  });
  return (
    <DialogButton icon="bin" label="Delete" title="Delete this document">
      {() => (
        <Confirmation
          verb="Delete it"
          action={erase}
          onConfirm={() => erase.mutate({ params: { path: { document_id: id } } })}
        >
          This erases the document, its original and its attachments. It cannot be undone.
        </Confirmation>
      )}
    </DialogButton>
  );
}

function Pipeline({ document, history }: { document: Document; history?: string }) {
  const versions = Object.entries(document.versions);
  return (
    <Panel title="In the pipeline">
      {history && <p>{capitalised(history)}.</p>}
      <Details
        of={{
          Fetched: moment(document.fetched),
          Collection: document.collection,
          Language: document.language && language(document.language),
          Address: !isWebAddress(document.url) && document.url,
          Id: <code>{document.id}</code>,
        }}
      />
      {versions.length > 0 && (
        <details>
          <summary className="muted">Model versions</summary>
          <Details of={document.versions} />
        </details>
      )}
    </Panel>
  );
}
