import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ComponentProps, type KeyboardEvent, useEffect, useId, useState } from "react";
import { http } from "../api/client";
import { plural } from "../text/format";
import "./Completion.css";

const PAUSE_MILLISECONDS = 120;

interface CompletionProps extends Omit<ComponentProps<"input">, "onChange"> {
  value: string;
  /** The starts of a name that the text may end with. The first that any entity has is used. */
  prefixes: string[];
  onChange: (value: string) => void;
  onPick: (entity: string, prefix: string) => void;
}

/** An input that offers the entities whose names start as typed. */
export function Completion({ prefixes, onChange, onPick, ...input }: CompletionProps) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState<string>();
  const offers = useOffers(isOpen ? prefixes : []);
  const at = offers.findIndex((offer) => offer.value === active);

  function close() {
    setOpen(false);
    setActive(undefined);
  }

  function pick(offer: Offer) {
    close();
    onPick(offer.value, offer.prefix);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: at < 0 ? 0 : -1 }[event.key];
    if (step !== undefined) {
      event.preventDefault();
      setOpen(true);
      setActive(offers.at((at + step) % offers.length)?.value);
    } else if (event.key === "Enter" && offers[at]) {
      event.preventDefault();
      pick(offers[at]);
    } else if (event.key === "Enter" || event.key === "Escape") {
      if (event.key === "Escape" && offers.length) event.preventDefault();
      close();
    }
  }

  return (
    <div className="completion">
      <input
        {...input}
        role="combobox"
        autoComplete="off"
        spellCheck={false}
        aria-autocomplete="list"
        aria-controls={id}
        aria-expanded={offers.length > 0}
        aria-activedescendant={at < 0 ? undefined : `${id}-${at}`}
        onKeyDown={onKeyDown}
        onBlur={close}
        onChange={(event) => {
          setOpen(true);
          setActive(undefined);
          onChange(event.target.value);
        }}
      />
      <div id={id} role="listbox" aria-label="Entities" hidden={!offers.length}>
        {offers.map((offer, place) => (
          <div
            key={offer.value}
            id={`${id}-${place}`}
            role="option"
            tabIndex={-1}
            aria-selected={place === at}
            onMouseDown={(event) => {
              event.preventDefault();
              pick(offer);
            }}
          >
            <span>{offer.value}</span> <small>{plural(offer.count, "document")}</small>
          </div>
        ))}
      </div>
    </div>
  );
}

type Offer = Awaited<ReturnType<typeof complete>>[number];

async function complete(prefixes: string[], signal: AbortSignal) {
  for (const prefix of prefixes) {
    const { data } = await http.GET("/api/entities", { params: { query: { prefix } }, signal });
    if (data?.length) return data.map((count) => ({ ...count, prefix }));
  }
  return [];
}

function useOffers(prefixes: string[]): Offer[] {
  const typed = prefixes.filter((prefix) => prefix.length >= 2 && prefix.length <= 100).join("\n");
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [typed]);
  const { data = [] } = useQuery({
    queryKey: ["completion", settled],
    queryFn: ({ signal }) => (settled ? complete(settled.split("\n"), signal) : []),
    placeholderData: keepPreviousData,
  });
  // An answer to what was typed a moment ago stays for as long as the text continues it.
  return data.flatMap((offer) => {
    const prefix = prefixes.find((each) => each.startsWith(offer.prefix));
    return prefix ? [{ ...offer, prefix }] : [];
  });
}

/** Choose an entity from those offered, or by typing its whole name. */
export function EntityPicker({ label, verb, onPick }: { label: string; verb: string; onPick: (name: string) => void }) {
  const [text, setText] = useState("");

  function pick(name: string) {
    setText("");
    if (name) onPick(name);
  }

  return (
    <form
      className="picker"
      onSubmit={(event) => {
        event.preventDefault();
        pick(text.trim());
      }}
    >
      <Completion
        aria-label={label}
        placeholder={label}
        value={text}
        prefixes={[text.trim()]}
        onChange={setText}
        onPick={pick}
      />
      <button type="submit">{verb}</button>
    </form>
  );
}
