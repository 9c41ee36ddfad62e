import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { to, useParameters } from "../addresses";
import { Completion } from "../components/Completion";
import { Icon } from "../components/Icon";
import { isQuestion, openNames, quote } from "../text/query";

export function SearchBox() {
  const [path, navigate] = useLocation();
  const [parameters] = useParameters();
  const kept = path === "/search" ? parameters : {};
  const asking = path === "/ask" ? parameters : {};
  const asked = kept.q ?? asking.question ?? "";
  const [text, setText] = useState(asked);
  const input = useSlashKey();
  const names = isQuestion(text) ? [] : openNames(text);
  useEffect(() => setText(asked), [asked]);

  function search(query: string) {
    setText(query);
    navigate(isQuestion(query) ? to.ask(query, asking) : to.search(query, kept));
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
          placeholder="Search, or ask a question"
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
