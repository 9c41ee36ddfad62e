import { Link } from "wouter";
import { to } from "../addresses";
import { useAccount } from "../api/account";
import { api } from "../api/client";
import { RemoveButton } from "./Chips";
import { EntityPicker } from "./Completion";
import { Icon } from "./Icon";
import { Problem } from "./Loaded";
import { Panel } from "./Page";

const EFFECT = "Stories that name an entity you follow rank higher.";

function useFollows() {
  const { follows } = useAccount().user;
  const save = api.useMutation("put", "/api/me/follows");
  // Until the account is fetched again, a further change builds on the one that is being saved.
  const current = save.isPending ? save.variables.body.entities : follows;
  const set = (names: string[], on: boolean) =>
    save.mutate({ body: { entities: [...current.filter((other) => !names.includes(other)), ...(on ? names : [])] } });
  return { follows: current, set, error: save.error };
}

export function FollowButton({ name, compact }: { name: string; compact?: boolean }) {
  const { follows, set, error } = useFollows();
  const on = follows.includes(name);
  return (
    <>
      <button
        type="button"
        className={compact ? "follow quiet small" : "follow"}
        aria-pressed={on}
        aria-label={compact ? `Follow ${name}` : undefined}
        title={EFFECT}
        onClick={() => set([name], !on)}
      >
        <Icon name="star" />
        {!compact && (on ? "Following" : "Follow")}
      </button>
      <Problem error={error} />
    </>
  );
}

export function FollowAllButton({ names }: { names: string[] }) {
  const { follows, set, error } = useFollows();
  const on = names.every((name) => follows.includes(name));
  return (
    <>
      <button type="button" className="follow" aria-pressed={on} title={EFFECT} onClick={() => set(names, !on)}>
        <Icon name="star" />
        {on ? "Following all" : "Follow all"}
      </button>
      <Problem error={error} />
    </>
  );
}

export function FollowingPanel() {
  const { follows, set, error } = useFollows();
  return (
    <Panel title="Following">
      {follows.length ? (
        <div className="row tight">
          {follows.map((name) => (
            <span key={name} className="chip">
              <Link href={to.entity(name)} className="plain">
                {name}
              </Link>
              <RemoveButton label={`Stop following ${name}`} onClick={() => set([name], false)} />
            </span>
          ))}
        </div>
      ) : (
        <p className="muted">{EFFECT}</p>
      )}
      <EntityPicker label="Follow an entity" verb="Follow" onPick={(name) => set([name], true)} />
      <Problem error={error} />
    </Panel>
  );
}
