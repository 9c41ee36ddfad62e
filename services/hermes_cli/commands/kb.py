from pathlib import Path
from typing import TYPE_CHECKING

import click

from hermes.process.progress import counted
from hermes.settings import load_settings
from hermes_cli.running import local
from hermes_cli.terminal import json_option, plain, print_each, tell, warn
from hermes_ops.models import KnowledgeBaseOps

if TYPE_CHECKING:
    from hermes_nlp.kb.pages import Candidate, Contents

_FOLDER = click.Path(file_okay=False, path_type=Path)
_kb_option = click.option("--kb", type=click.Path(path_type=Path), help="Use this one, and not the setting HERMES_KB.")


@click.group("kb")
def kb_command() -> None:
    """Build and inspect the knowledge bases that names are linked to.

    A small English one comes with Hermes. HERMES_KB selects another, or a folder of one for each language.

    \b
    Examples:
      hermes kb lookup Fed
      hermes kb build "$(hermes kb download itwiki)" --out kb/it
      HERMES_KB=kb hermes kb info
    """


@kb_command.command()
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=_FOLDER, help="The folder to write. An older one there is replaced.")
@click.option("--language", help="A code such as en, if the dump does not state it.")
@click.option("--workers", type=int, help="How many cores to use. By default, all.")
@json_option
def build(dumps: tuple[Path, ...], out: Path, language: str | None, workers: int | None, as_json: bool) -> None:
    """Build a knowledge base from Wikimedia dumps.

    Give the pages as XML, in one file or many, plain or compressed with bzip2 or gzip; the page_props SQL dump,
    for Wikidata ids; and for another language the langlinks dump, which joins its pages to the English entities. A
    folder of them will do. If the build is stopped, the same command carries on.

    \b
    Examples:
      hermes kb build itwiki-latest-pages-articles.xml.bz2 itwiki-latest-page_props.sql.gz --out kb/it
      hermes kb build dumps/enwiki-20261201 --out kb/en
    """
    built = KnowledgeBaseOps(local(load_settings(workers=workers))).build(dumps, out, language)
    print_each([built], as_json, _describe)
    if not built.with_qid:
        warn("No entity has a Wikidata id. To get them, give the wiki's page_props.sql.gz too.")
    tell(f"To use it, set HERMES_KB={out.absolute()}")


@kb_command.command()
@click.argument("wiki")
@click.option("--out", type=_FOLDER, help="Where to keep the dumps. By default, dumps/ in the home.")
@click.option("--mirror", metavar="URL", help="A mirror of https://dumps.wikimedia.org, which may be much faster.")
def download(wiki: str, out: Path | None, mirror: str | None) -> None:
    """Fetch a Wikipedia's newest dumps, and print the folder that holds them.

    Each file is checked against its published checksum. If the download is stopped, the same command carries on.
    English takes about 25 GB, and Simple English 0.4 GB.

    \b
    Examples:
      hermes kb download simplewiki
      hermes kb build "$(hermes kb download enwiki)" --out kb/en
    """
    click.echo(KnowledgeBaseOps(local()).download(wiki, out, mirror))


@kb_command.command()
@_kb_option
@json_option
def info(kb: Path | None, as_json: bool) -> None:
    """Describe the knowledge bases in use, and check them for damage.

    \b
    Examples:
      hermes kb info
      hermes kb info --kb kb/it --json
    """
    print_each(KnowledgeBaseOps(local(load_settings(kb=kb))).info(), as_json, _describe)


@kb_command.command()
@click.argument("words", metavar="NAME", nargs=-1, required=True)
@click.option("--language", help="Look only in this language's. By default, in each that HERMES_KB selects.")
@_kb_option
@json_option
def lookup(words: tuple[str, ...], language: str | None, kb: Path | None, as_json: bool) -> None:
    """List what a name can mean, commonest first.

    Letter case, accents, spaces, dots and hyphens are ignored.

    \b
    Examples:
      hermes kb lookup Fed
      hermes kb lookup "Banca d'Italia" --language it --json
    """
    found = KnowledgeBaseOps(local(load_settings(kb=kb))).lookup(" ".join(words), language)
    width = max(len(row.entity) for row in found)

    def describe(row: "Candidate") -> str:
        facts = f"{row.language}  {row.type:12}  {row.qid or '':10}  {', '.join(row.sources)}"
        return f"{row.commonness:4.0%}  {plain(row.entity):{width}}  {facts}"

    print_each(found, as_json, describe)


def _describe(contents: "Contents") -> str:
    return plain(
        f"{contents.language}: {contents.path} ({contents.bytes / 1e6:,.1f} MB, {contents.version})\n"
        f"  from {contents.origin}\n"
        f"  {counted(contents.entities, 'entity', 'entities')}, {contents.with_qid:,} with a Wikidata id\n"
        f"  {counted(contents.names, 'name')}, {counted(contents.links, 'link')}"
    )
