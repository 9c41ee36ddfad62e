import { useState } from "react";
import { api, NO_REFRESH } from "../../api/client";
import { Form } from "../../components/Form";
import { Waiting } from "../../components/Loaded";
import { Columns, Page } from "../../components/Page";
import { AnnotatedText } from "../document/AnnotatedText";
import { Findings } from "../document/Findings";

const EXAMPLES = {
  "A news item":
    "Norvane Shipping, based in Rotterdam, has agreed to buy Tessaro Ports for $2.4 billion. Investors praised " +
    "Tessaro Ports, but unions in Genoa condemned Norvane Shipping. Shareholders will vote next Friday.",
  "An offer":
    "Save 20% on every ferry to Sardinia. Offer valid through the end of next month. Use code TODAY at checkout.",
  "A post": "Landed in Lisbon last night, and my bags did not. Terrible service from Aldermoor Airways 😡",
};

export function TryView() {
  const [text, setText] = useState("");
  const annotate = api.useMutation("post", "/api/annotate", NO_REFRESH);

  function run(words: string) {
    setText(words);
    annotate.mutate({ body: { text: words } });
  }

  return (
    <Page title="Try it" below="Paste a text to see what Hermes finds in it. Nothing is kept.">
      <Columns side={annotate.data && <Findings document={annotate.data} />}>
        <div className="panel">
          <Form verb="Annotate" action={annotate} onSubmit={() => run(text)}>
            <textarea
              aria-label="Text"
              rows={7}
              required
              value={text}
              onChange={(event) => setText(event.target.value)}
              placeholder="An article, a mail, a post…"
            />
            <div className="row tight">
              <small>Or try a fictional example:</small>
              {Object.entries(EXAMPLES).map(([name, example]) => (
                <button key={name} type="button" className="small" onClick={() => run(example)}>
                  {name}
                </button>
              ))}
            </div>
          </Form>
        </div>
        {annotate.isPending && <Waiting />}
        {annotate.data && <AnnotatedText document={annotate.data} heading="h2" />}
      </Columns>
    </Page>
  );
}
