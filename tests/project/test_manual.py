"""The manual's commands and code, as it prints them."""

import os
import re
import shlex
from pathlib import Path

import pytest

from hermes.ports.backend import Backend
from hermes_cli.reference import command_contexts
from tests.documents import shelve, tagged

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("hermes ")]


@pytest.mark.parametrize("name", ["queries", "ask", "access", "alerts", "operations", "screening", "sources", "trends"])
def test_a_pages_commands_run_in_order(name, hermes, settings):
    with Backend(settings) as backend:
        shelve(backend, [tagged("a", "harbour")])
    Path("mail.json").write_text("made up")
    shown = commands(ROOT / "docs" / f"{name}.md")
    assert shown
    for arguments in shown:
        hermes(*arguments)


def test_every_command_shown_exists_and_has_those_options():
    contexts = {context.command_path: context for context in command_contexts()}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for words in commands(page):
            words = words[2:] if words[0] == "--home" else words[: [*words, "|"].index("|")]
            context = contexts.get(" ".join(["hermes", *words[:2]])) or contexts[f"hermes {words[0]}"]
            known = {name for option in context.command.params for name in (*option.opts, *option.secondary_opts)}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, (page.name, words)


def test_the_python_example_runs(capsys):
    (example,) = blocks(ROOT / "docs" / "python.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.splitlines()[-1] == "1 ['Lisbon']"


@pytest.mark.parametrize(
    ("line", "offered"),
    [("hermes sea", ["search"]), ("hermes search rates --sort ", ["relevance", "newest", "expiring"])],
)
def test_the_shell_completes_commands_and_values(spawn, line, offered):
    asking = {"_HERMES_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    answer, _ = spawn(env=os.environ | asking).communicate(timeout=60)
    assert [row.partition(",")[2] for row in answer.splitlines()] == offered
