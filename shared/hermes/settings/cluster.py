"""Settings for Kafka, HBase and Elasticsearch."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ClusterSettings:
    kafka: str | None = None
    """Bootstrap servers. Setting it moves the bus to Kafka."""
    hbase: str | None = None
    """The Thrift server. Setting it moves the store to HBase."""
    elasticsearch: str | None = None
    """The URL. Setting it moves the index to Elasticsearch."""
