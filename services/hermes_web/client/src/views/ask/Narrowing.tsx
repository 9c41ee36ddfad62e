import { useParameters } from "../../addresses";
import { Field, Form } from "../../components/Form";
import { Panel } from "../../components/Page";

/** Which documents a question is answered from, and as of when. */
export function Narrowing() {
  const [parameters, change] = useParameters();
  return (
    <Panel title="Narrow it">
      <Form
        verb="Ask again"
        action={{ isPending: false, error: null }}
        onSubmit={(field) => change({ in: field("in").trim(), asked: field("asked") })}
      >
        <Field label="Only in documents that match" name="in" defaultValue={parameters.in} placeholder="Any document" />
        <Field
          label="As of"
          hint="What was published later is left out."
          name="asked"
          type="date"
          defaultValue={parameters.asked}
        />
      </Form>
    </Panel>
  );
}
