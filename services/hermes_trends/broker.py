"""How Faust reaches Kafka, and the two topics that are the service's own."""

import ssl
from typing import Any

import faust
from confluent_kafka import KafkaError
from confluent_kafka.admin import AdminClient, NewTopic  # type: ignore[attr-defined]

from hermes.bus.kafka_client import TIMEOUT_SECONDS, Link
from hermes.settings import Settings
from hermes_trends.sightings import PARTS

_LARGEST_MESSAGE = 16 * 2**20
_DAY_MS = 86_400_000


def connection(settings: Settings) -> dict[str, Any]:
    """Settings for ``faust.App``."""
    return {
        "broker": [f"kafka://{server.strip()}" for server in str(settings.kafka).split(",")],
        "broker_credentials": _credentials(settings),
        "broker_session_timeout": 20,
        "consumer_max_fetch_size": _LARGEST_MESSAGE,
        "producer_max_request_size": _LARGEST_MESSAGE,
        "topic_allow_declare": False,
    }


def create_topics(settings: Settings, stream: str, changelog: str) -> None:
    """Faust would give them one replica each, whatever the brokers' default, and let the changelog expire."""
    kept = str(settings.kafka_retention_days * _DAY_MS)
    common = {"max.message.bytes": str(_LARGEST_MESSAGE), "segment.ms": str(_DAY_MS)}
    wanted = [
        NewTopic(stream, PARTS, config=common | {"retention.ms": kept}),
        NewTopic(changelog, PARTS, config=common | {"cleanup.policy": "compact", "max.compaction.lag.ms": kept}),
    ]
    link = Link(settings)
    with link.explained():
        admin = AdminClient(link.config({}))
        for created in admin.create_topics(wanted, request_timeout=TIMEOUT_SECONDS).values():
            if (failure := created.exception()) and failure.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise failure


def _credentials(settings: Settings) -> Any:
    context = ssl.create_default_context(cafile=settings.kafka_ca) if settings.kafka_uses_tls else None
    if context and settings.kafka_certificate:
        context.load_cert_chain(settings.kafka_certificate)
    if not settings.kafka_user:
        return context
    return faust.SASLCredentials(
        username=settings.kafka_user,
        password=settings.kafka_password,
        mechanism=settings.kafka_mechanism,
        ssl_context=context,
    )
