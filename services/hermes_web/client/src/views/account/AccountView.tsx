import { useState } from "react";
import { useAccount } from "../../api/account";
import { api, NO_REFRESH } from "../../api/client";
import { FollowingPanel } from "../../components/Following";
import { Field, Form, Select } from "../../components/Form";
import { Notice, Problem } from "../../components/Loaded";
import { Columns, Details, Page, Panel } from "../../components/Page";
import { applyTheme, savedTheme, THEMES, type Theme } from "../../shell/theme";
import { capitalised } from "../../text/format";

export function AccountView() {
  const { user } = useAccount();
  const signOut = api.useMutation("delete", "/api/session", {
    ...NO_REFRESH,
    onSuccess: () => location.assign("/"),
  });
  const leave = (
    <button type="button" onClick={() => signOut.mutate({})}>
      Sign out
    </button>
  );
  const side = (
    <>
      <Panel title="Access">
        <Details
          of={{
            Name: user.name,
            Role: capitalised(user.role),
            Collections: user.collections ? user.collections.join(", ") || "None" : "All",
            API: <a href="/api/openapi.json">OpenAPI description</a>,
          }}
        />
      </Panel>
      <Appearance />
    </>
  );
  return (
    <Page title="Account" actions={leave}>
      <Problem error={signOut.error} />
      <Columns side={side}>
        <Password />
        <FollowingPanel />
      </Columns>
    </Page>
  );
}

function Password() {
  const { user, has_password: hasPassword } = useAccount();
  const [mismatch, setMismatch] = useState<string>();
  const change = api.useMutation("put", "/api/me/password");

  function submit(field: (name: string) => string, form: HTMLFormElement) {
    const isSame = field("new") === field("again");
    setMismatch(isSame ? undefined : "The two new passwords differ.");
    if (isSame)
      change.mutate({ body: { new: field("new"), current: field("current") } }, { onSuccess: () => form.reset() });
  }

  return (
    <Panel title={hasPassword ? "Change your password" : "Set a password"}>
      {!hasPassword && <p className="muted">With a password you can sign in as {user.name} without a one-time link.</p>}
      <div className="password">
        <Form
          verb="Save password"
          action={{ isPending: change.isPending, error: mismatch ?? change.error }}
          onSubmit={submit}
        >
          <input hidden readOnly autoComplete="username" value={user.name} />
          {hasPassword && (
            <Field label="Current password" name="current" type="password" autoComplete="current-password" required />
          )}
          <Field
            label="New password"
            name="new"
            hint="At least 10 characters."
            type="password"
            autoComplete="new-password"
            required
          />
          <Field label="New password again" name="again" type="password" autoComplete="new-password" required />
        </Form>
      </div>
      {change.isSuccess && !mismatch && <Notice>The password is saved, and your other sessions are signed out.</Notice>}
    </Panel>
  );
}

function Appearance() {
  const [theme, setTheme] = useState(savedTheme);

  function choose(choice: Theme) {
    applyTheme(choice);
    setTheme(choice);
  }

  return (
    <Panel title="Appearance">
      <Select label="Theme" options={THEMES} value={theme} onChange={choose} />
    </Panel>
  );
}
