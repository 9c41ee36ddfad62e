import { type ReactNode, useEffect } from "react";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Hermes`;
  }, [title]);
}

interface PageProps {
  title: string;
  above?: ReactNode;
  below?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, above, below, actions, children }: PageProps) {
  useTitle(title);
  return (
    <div className="stack">
      <header className="page-head">
        <div>
          {above && <p className="eyebrow">{above}</p>}
          <h1>{title}</h1>
          {below && <p className="muted">{below}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Panel({ title, extra, children }: { title: string; extra?: ReactNode; children: ReactNode }) {
  return (
    <section className="panel">
      <header>
        <h2>{title}</h2>
        {extra}
      </header>
      {children}
    </section>
  );
}

/** A view's main matter, with a narrower column beside it or, on a phone, below it. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }) {
  return (
    <div className="columns">
      <div className="stack">{children}</div>
      <div className="stack">{side}</div>
    </div>
  );
}

export function Figures({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="figures">
      {Object.entries(of).map(([label, value]) => (
        <div key={label} className="panel">
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Labelled values. Those that are missing are left out. */
export function Details({ of }: { of: Record<string, ReactNode> }) {
  const given = Object.entries(of).filter(([, value]) => value);
  return (
    <dl className="details">
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
