from dataclasses import replace

import click

from hermes.backend import Backend
from hermes.errors import HermesError
from hermes.settings import load_settings
from hermes_cli.terminal import counted, progress, tell, warn

_OUTAGE_SECONDS = 120.0


@click.command("migrate")
def command() -> None:
    """Copy this home's documents, sources, users and other state into the cluster that the settings name.

    What is still on the home's bus is finished first. The home is otherwise left as it is, and it is safe to run this
    again. Where the cluster has a document or a record already, it keeps the later document and its own record.

    \b
    Examples:
      export HERMES_KAFKA=kafka:9092 HERMES_HBASE=hbase:9090 HERMES_ELASTICSEARCH=http://search:9200
      hermes migrate
    """
    from hermes.migrating import Migration
    from hermes.patience import up_to
    from hermes_cli.services import residing

    settings = load_settings()
    if not (settings.hbase or settings.elasticsearch):
        raise click.UsageError("Name the cluster: set HERMES_KAFKA, HERMES_HBASE and HERMES_ELASTICSEARCH.")
    if not (settings.home / "store.sqlite").exists():
        raise click.UsageError(f"There is nothing to migrate in {settings.home}. Give the home with --home.")
    embedded = replace(settings, kafka=None, hbase=None, elasticsearch=None)
    with Backend(embedded) as home, Backend(settings) as cluster, residing(home, seconds=1) as alone:
        if not alone:
            raise HermesError(f"`hermes up` is running in {settings.home}. Stop it first, so that nothing is missed.")
        _finish_waiting_messages(home)
        migration = Migration(home, cluster, up_to(_OUTAGE_SECONDS, lambda outage: tell(f"Waiting: {outage}")))
        with progress("Migrating", "documents") as bar:
            total = migration.run(bar.update)
    for document_id, cause in migration.refused.items():
        warn(f"{document_id}: {cause}")
    tell(f"Migrated {counted(total, 'document')}.")
    if migration.refused:
        raise click.exceptions.Exit(1)


def _finish_waiting_messages(home: Backend) -> None:
    from hermes.supervisor import Supervisor
    from hermes.topics import READERS
    from hermes_cli.services import PIPELINE

    def is_busy() -> bool:
        """Topics are asked in the order of the flow, so that no message can slip between two of them."""
        return any(home.bus.lag(topic, name) for topic, names in READERS.items() for name in names if name in PIPELINE)

    if is_busy():
        tell("Finishing the messages that are waiting in the home.")
        with Supervisor(home, PIPELINE) as supervisor:
            while is_busy() and not supervisor.stop.wait(0.2):
                pass
