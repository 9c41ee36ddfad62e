from pathlib import Path
from typing import TYPE_CHECKING

import click

from hermes.errors import HermesError, UsageError
from hermes.settings import load_settings
from hermes_cli.terminal import counted, json_option, plain, print_json, progress, tell, warn

if TYPE_CHECKING:
    from hermes_nlp.kb.summaries import Contents

_FOLDER = click.Path(file_okay=False, path_type=Path)
_kb_option = click.option("--kb", type=click.Path(path_type=Path), help="Use this one, and not the setting HERMES_KB.")


@click.group()
def command() -> None:
    """Build and inspect the knowledge bases that names are linked to.

    A small English one comes with Hermes. HERMES_KB selects another, or a folder of one for each language.

    \b
    Examples:
      hermes kb lookup Fed
      hermes kb build "$(hermes kb download itwiki)" --out kb/it
      HERMES_KB=kb hermes kb info
    """


@command.command()
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=_FOLDER, help="The folder to write. An older one there is replaced.")
@click.option("--language", help="A code such as en, if the dump does not state it.")
@click.option("--workers", type=int, help="How many cores to use. By default, all.")
@json_option
def build(dumps: tuple[Path, ...], out: Path, language: str | None, workers: int | None, as_json: bool) -> None:
    """Build a knowledge base from Wikimedia dumps.

    Give the pages as XML, in one file or many, plain or compressed with bzip2 or gzip; and the page_props SQL dump,
    for Wikidata ids; or a folder of them. If the build is stopped, the same command carries on.

    \b
    Examples:
      hermes kb build itwiki-latest-pages-articles.xml.bz2 itwiki-latest-page_props.sql.gz --out kb/it
      hermes kb build dumps/enwiki-20261201 --out kb/en
    """
    from hermes_nlp.kb.build import builder
    from hermes_nlp.kb.summaries import contents

    options = builder.Options(language, load_settings(workers=workers).workers, progress)
    built = contents(builder.build(dumps, out, options))
    _print_contents(built, as_json)
    if not built.with_qid:
        warn("No entity has a Wikidata id. To get them, give the wiki's page_props.sql.gz too.")
    tell(f"To use it, set HERMES_KB={out.absolute()}")


@command.command()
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
    from hermes_nlp.kb.download import WIKIMEDIA, Downloader

    settings = load_settings()
    click.echo(Downloader(settings, mirror or WIKIMEDIA, progress).download(wiki, out or settings.home / "dumps"))


@command.command()
@_kb_option
@json_option
def info(kb: Path | None, as_json: bool) -> None:
    """Describe the knowledge bases in use, and check them for damage.

    \b
    Examples:
      hermes kb info
      hermes kb info --kb kb/it --json
    """
    from hermes_nlp.kb import knowledge_bases
    from hermes_nlp.kb.summaries import contents

    for base in knowledge_bases(load_settings(kb=kb)).values():
        base.file.verify()
        _print_contents(contents(base), as_json)


@command.command()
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
    from hermes_nlp.kb import STARTER, knowledge_bases
    from hermes_nlp.kb.summaries import candidates

    name, bases = " ".join(words), knowledge_bases(load_settings(kb=kb))
    if language and language.lower() not in bases:
        raise UsageError(f"There is no knowledge base for {language!r}, only for {', '.join(bases)}.")
    selected = [base for base in bases.values() if base.file.path.parent != STARTER] or [bases["en"]]
    found = [row for base in ([bases[language.lower()]] if language else selected) for row in candidates(base, name)]
    if not found:
        raise HermesError(f"The knowledge base has no name {name!r}.")
    width = max(len(row.entity) for row in found)
    for row in found:
        if as_json:
            print_json(row)
        else:
            facts = f"{row.language}  {row.type:12}  {row.qid or '':10}  {', '.join(row.sources)}"
            click.echo(f"{row.commonness:4.0%}  {plain(row.entity):{width}}  {facts}")


def _print_contents(contents: "Contents", as_json: bool) -> None:
    if as_json:
        print_json(contents)
        return
    click.echo(plain(f"{contents.language}: {contents.path} ({contents.bytes / 1e6:,.1f} MB, {contents.version})"))
    click.echo(plain(f"  from {contents.origin}"))
    click.echo(f"  {counted(contents.entities, 'entity', 'entities')}, {contents.with_qid:,} with a Wikidata id")
    click.echo(f"  {counted(contents.names, 'name')}, {counted(contents.links, 'link')}")
