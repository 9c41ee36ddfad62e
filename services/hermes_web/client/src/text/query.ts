/** Small edits to a query's text. Only the server parses it. */

const TERM = /(?:["“„](?:\\.|[^"“”\\])*["“”]?|«[^«»]*»|»[^«»]*«|「[^「」]*」|[^\s()"“])+|[()]/g;
const FILTER = /^-?[a-z]+:./;
const OPEN_ENTITY = /(?<=^|[\s(-])(entity|with):(?:"([^"]+)|([^\s"()]+))$/;
const WORD = /^(?!(?:AND|OR|NOT)$)[\p{L}\p{N}][\p{L}\p{N}.'’&-]*$/u;
const QUESTION = /\?$|^¿|^(?:[Ww]h(?:o|om|ose|at|en|ere|ich|y)|[Hh]ow)(?:['’]s)? [^\s:"]+ [^:"]+$/;
const LONGEST_NAME_IN_WORDS = 3;

export interface Term {
  text: string;
  start: number;
}

/** Where a name is being typed: what stands before it, and what there is of it. */
export interface OpenName {
  before: string;
  prefix: string;
}

export function quote(value: string): string {
  return `"${value.replace(/["“”\\]/g, "\\$&")}"`;
}

/** Whether the search box is to answer this, and not to search for it. */
export function isQuestion(text: string): boolean {
  return QUESTION.test(text) && text.includes(" ") && !terms(text).some((term) => FILTER.test(term.text));
}

export function narrowed(query: string, filter: string): string {
  return `${hasAlternatives(query) ? `(${query})` : query} ${filter}`.trim();
}

/** The filters that every match has, so that taking one out only widens the search. */
export function filters(query: string): Term[] {
  if (hasAlternatives(query)) return [];
  return outerTerms(query).filter(
    (term, at, all) => FILTER.test(term.text) && !isOperator(all[at - 1]) && !isOperator(all[at + 1]),
  );
}

export function without(query: string, { text, start }: Term): string {
  return `${query.slice(0, start).trim()} ${query.slice(start + text.length).trim()}`.trim();
}

/** Each way to read the end of a query as the start of an entity's name, the longest first. */
export function openNames(query: string): OpenName[] {
  const filter = OPEN_ENTITY.exec(query);
  if (filter) return [{ before: `${query.slice(0, filter.index)}${filter[1]}:`, prefix: filter[2] ?? filter[3] ?? "" }];
  if (query.endsWith(" ")) return [];
  const last = terms(query).slice(-LONGEST_NAME_IN_WORDS);
  const words = last.slice(last.findLastIndex((term) => !WORD.test(term.text)) + 1);
  return words.map(({ start }) => ({ before: `${query.slice(0, start)}entity:`, prefix: query.slice(start) }));
}

function terms(query: string): Term[] {
  return Array.from(query.matchAll(TERM), (found) => ({ text: found[0], start: found.index }));
}

function outerTerms(query: string): Term[] {
  let depth = 0;
  return terms(query).filter(({ text }) => {
    depth += Number(text === "(") - Number(text === ")");
    return depth === 0;
  });
}

function hasAlternatives(query: string): boolean {
  return outerTerms(query).some((term) => term.text === "OR");
}

function isOperator(term: Term | undefined): boolean {
  return term?.text === "NOT" || term?.text === "AND";
}
