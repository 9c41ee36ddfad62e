import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useParameters } from "../addresses";
import { useAccount } from "../api/account";
import { isPassing } from "../api/client";
import { useLiveCounts } from "../api/live";
import { Icon, type IconName } from "../components/Icon";
import { Problem } from "../components/Loaded";
import logo from "../logo.svg";
import { plural } from "../text/format";
import { useUnreadMatches } from "../views/alerts/unread";
import { Safeguard } from "./Safeguard";
import { SearchBox } from "./SearchBox";
import "./shell.css";

export function Shell({ children }: { children: ReactNode }) {
  const [isMenuOpen, setMenuOpen] = useState(false);
  const counts = useLiveCounts();
  const [path] = useLocation();
  const main = useFreshView();
  const isDown = isPassing(counts.error);
  return (
    <div className="shell">
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <header>
        <Link href="/" className="brand" aria-label="Hermes">
          <img src={logo} alt="" width={28} height={28} />
          <span>Hermes</span>
        </Link>
        <SearchBox />
        {counts.data && !isDown && (
          <Link href="/search" className="live plain" title="New documents appear by themselves">
            {plural(counts.data.documents, "document")}
          </Link>
        )}
        <button
          type="button"
          className="quiet menu"
          aria-label="Menu"
          aria-expanded={isMenuOpen}
          onClick={() => setMenuOpen(!isMenuOpen)}
        >
          <Icon name="menu" />
        </button>
      </header>
      <Navigation isOpen={isMenuOpen} onLeave={() => setMenuOpen(false)} />
      <main id="main" ref={main} tabIndex={-1} className="stack">
        {isDown && <Problem error="Hermes is not answering. This page will catch up when it is back." />}
        <Safeguard key={path}>{children}</Safeguard>
      </main>
    </div>
  );
}

function Navigation({ isOpen, onLeave }: { isOpen: boolean; onLeave: () => void }) {
  const { user } = useAccount();
  const [path] = useLocation();
  const unread = useUnreadMatches();
  const item = (href: string, icon: IconName, label: string, extra?: ReactNode) => (
    <Link href={href} aria-current={path === href ? "page" : undefined} onClick={onLeave}>
      <Icon name={icon} />
      {label}
      {extra}
    </Link>
  );
  return (
    <nav aria-label="Views" data-open={isOpen}>
      {item("/", "home", "Home")}
      {item("/search", "search", "Search")}
      {item("/watchlists", "watchlist", "Watchlists")}
      {item("/screening", "shield", "Screening")}
      {item("/calendar", "calendar", "Calendar")}
      {item("/alerts", "bell", "Alerts", unread > 0 && <span className="badge accent">{unread} new</span>)}
      {user.role === "admin" && item("/sources", "feed", "Sources")}
      {item("/try", "pen", "Try it")}
      {item("/account", "person", "Account", <small>{user.name}</small>)}
    </nav>
  );
}

/** A new view starts at its top, and takes the keyboard's focus, as a new page would. */
function useFreshView() {
  const main = useRef<HTMLElement>(null);
  const [path] = useLocation();
  const [{ name }] = useParameters();
  const view = `${path} ${name}`;
  const shown = useRef(view);
  useEffect(() => {
    if (shown.current === view) return;
    shown.current = view;
    if (!document.activeElement?.closest("search")) main.current?.focus({ preventScroll: true });
  }, [view]);
  useEffect(() => {
    // The router announces a link that was followed. Going back, the browser restores the position itself.
    const toTop = () => scrollTo(0, 0);
    addEventListener("pushState", toTop);
    return () => removeEventListener("pushState", toTop);
  }, []);
  return main;
}
