"""Answers and passages as a person reads them in a terminal."""

from collections.abc import Sequence

import click

from hermes.messages.identity import SHORT_ID
from hermes.process.progress import counted
from hermes.search.snippets import Snippet
from hermes_answers.results import Answer, Claim, QuotedPassage
from hermes_cli.results import marked, one_line, wrapped
from hermes_cli.terminal import plain


def format_answer(found: Answer, *, with_question: bool = False) -> str:
    lines = [plain(found.question)] if with_question else []
    if found.answer:
        first, *others = found.claims
        lines.append(_claim("" if found.is_sure else "Perhaps: ", first))
        lines += [_claim("Earlier: " if each.is_overtaken else "Others say: ", each) for each in others]
    elif found.claims:
        lines += ["The sources disagree.", *(_claim("  ", each) for each in found.claims)]
    else:
        lines.append(click.style("No answer was found.", bold=True) + " These come nearest:" * bool(found.passages))
    return "\n".join([*lines, "", format_passages(found.passages)]).rstrip() + "\n" * with_question


def format_passages(passages: Sequence[QuotedPassage]) -> str:
    """The answer is marked, or in a passage that lacks it, the words that were asked for."""
    return "\n\n".join(_passage(number, passage) for number, passage in enumerate(passages, 1))


def _claim(lead: str, claim: Claim) -> str:
    meaning = f" ({plain(claim.time)})" if claim.time and claim.time not in claim.answer else ""
    cited = "".join(f"[{at + 1}]" for at in claim.passages)
    facts = f"{cited} {counted(claim.sources, 'source')}" + (f" · {claim.published.date()}" if claim.published else "")
    return f"{lead}{click.style(plain(claim.answer), bold=True)}{meaning}  {click.style(facts, dim=True)}"


def _passage(number: int, passage: QuotedPassage) -> str:
    facts = [
        passage.published.date().isoformat() if passage.published else "undated",
        passage.source,
        passage.language != "en" and passage.language,
        passage.copies and f"+{counted(passage.copies, 'copy', 'copies')}",
        passage.document[:SHORT_ID],
    ]
    heading = f"[{number}] " + " · ".join(fact for fact in facts if isinstance(fact, str))
    lines = [click.style(one_line(heading), dim=True)]
    lines += [click.style(one_line(passage.title), bold=True)] if passage.title and not passage.in_title else []
    return "\n".join([*lines, wrapped(marked(Snippet(passage.text, passage.marks or passage.matches)))])
