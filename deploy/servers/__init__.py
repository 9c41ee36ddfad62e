"""Real Kafka, HBase and Elasticsearch on 127.0.0.1, without Docker: for tests and trials, not for production."""
