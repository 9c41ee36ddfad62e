"""Running Hermes on Kafka, HBase and Elasticsearch: local servers, images and manifests."""
