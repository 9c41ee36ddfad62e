import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { to, useParameters } from "../addresses";
import { Completion } from "../components/Completion";
import { Icon } from "../components/Icon";
import { openNames, quote } from "../text/query";

export function SearchBox() {
  const [path, navigate] = useLocation();
  const [parameters] = useParameters();
  const kept = path === "/search" ? parameters : {};
  const asked = kept.q ?? "";
  const [text, setText] = useState(asked);
  const input = useSlashKey();
  const names = openNames(text);
  useEffect(() => setText(asked), [asked]);

  function search(query: string) {
    setText(query);
    navigate(to.search(query, kept));
  }

  return (
    <search>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          search(text.trim());
        }}
      >
        <Icon name="search" />
        <Completion
          ref={input}
          aria-label="Search"
          placeholder="Search words and names"
          enterKeyHint="search"
          value={text}
          prefixes={names.map((name) => name.prefix)}
          onChange={setText}
          onPick={(entity, prefix) => search(`${names.find((name) => name.prefix === prefix)?.before}${quote(entity)}`)}
        />
        <kbd title="Press / to search">/</kbd>
      </form>
    </search>
  );
}

function useSlashKey() {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focus(event: KeyboardEvent) {
      const isTyping = (event.target as Element).closest("input, textarea, select, dialog");
      if (event.key !== "/" || event.metaKey || event.ctrlKey || isTyping) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return input;
}
