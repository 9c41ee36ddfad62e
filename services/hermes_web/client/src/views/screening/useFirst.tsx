import { type ReactNode, useState } from "react";
import { plural } from "../../text/format";

/** The start of a long list, and a button that says how much is left and shows more. */
export function useFirst<Item>(items: Item[], first: number, one: string, many?: string): [Item[], ReactNode] {
  const [shown, setShown] = useState(first);
  const more = items.length > shown && (
    <button type="button" className="small show-more" onClick={() => setShown(Math.max(2 * shown, shown + 20))}>
      {plural(items.length - shown, `more ${one}`, many && `more ${many}`)}
    </button>
  );
  return [items.slice(0, shown), more];
}
