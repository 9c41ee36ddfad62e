import { useParameters } from "../../addresses";
import { api, NO_REFRESH } from "../../api/client";
import { Field, Form } from "../../components/Form";
import { Problem } from "../../components/Loaded";
import { useTitle } from "../../components/Page";
import logo from "../../logo.svg";
import "./account.css";

export function SignInView() {
  const [{ link }] = useParameters();
  // A fresh page keeps nothing that was fetched for the user before.
  const signIn = api.useMutation("post", "/sign-in", {
    ...NO_REFRESH,
    onSuccess: () => (link ? location.replace("/") : location.reload()),
  });
  useTitle("Sign in");
  return (
    <main className="sign-in">
      <img src={logo} alt="" width={44} height={44} />
      <h1>Sign in to Hermes</h1>
      <div className="panel">
        {link === "expired" && <Problem error="That link has been used, or has expired." />}
        <Form
          verb="Sign in"
          action={signIn}
          onSubmit={(field) => signIn.mutate({ body: { name: field("name"), password: field("password") } })}
        >
          <Field label="Name" name="name" autoComplete="username" autoCapitalize="none" required />
          <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        </Form>
      </div>
      <small>
        No password yet? Open the one-time link that Hermes printed when it started, or make another with{" "}
        <code>hermes user link NAME</code>.
      </small>
    </main>
  );
}
