import re
import subprocess
import sys
from pathlib import Path

import pytest

from hermes.messages.schemas import schema_files
from hermes.settings import Settings
from hermes_cli.reference import command_contexts, reference_pages

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("folder", "generate"), [("schemas", schema_files), ("docs", reference_pages)])
def test_generated_files_are_current(folder, generate):
    stale = [name for name, text in generate().items() if (ROOT / folder / name).read_text(encoding="utf-8") != text]
    assert not stale, "run `make generated`"


def test_every_command_has_examples():
    contexts = command_contexts()
    assert [context.command_path for context in contexts if "Example" not in context.get_help()] == []


def test_every_setting_is_described():
    page = reference_pages()["settings.md"]
    assert [name for name in Settings.__dataclass_fields__ if f"| `{name}` |" not in page] == []


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text("utf-8"))]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("arguments", [["--help"], ["search", "rates"], ["status"], ["failed"], ["export"]])
def test_commands_that_annotate_nothing_do_not_import_numba(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "hermes_cli", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "hermes_cli" in imports
    assert "numba" not in imports
    assert "mcp.server" not in imports
