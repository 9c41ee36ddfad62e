import { type ComponentProps, type ReactNode, useId } from "react";
import { Problem } from "./Loaded";

interface FormProps {
  verb: string;
  action: { isPending: boolean; error: unknown };
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => void;
  children: ReactNode;
}

export function Form({ verb, action, onSubmit, children }: FormProps) {
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        if (!action.isPending) onSubmit((name) => String(values.get(name) ?? ""), event.currentTarget);
      }}
    >
      {children}
      <Problem error={action.error} />
      <button type="submit" className="primary" aria-busy={action.isPending}>
        {verb}
      </button>
    </form>
  );
}

export function Field({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
  /** In a toolbar, the options speak for themselves. */
  bare?: boolean;
}

export function Select<Value extends string>({ label, options, value, onChange, bare }: SelectProps<Value>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={bare ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {Object.entries<string>(options).map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

/** The option that an address names, or the fallback if it names none. */
export function chosen<Value extends string>(
  options: Record<Value, string>,
  given: string | undefined,
  fallback: NoInfer<Value>,
) {
  return given !== undefined && Object.hasOwn(options, given) ? (given as Value) : fallback;
}

export function Checkbox({ label, on, onChange }: { label: ReactNode; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}
