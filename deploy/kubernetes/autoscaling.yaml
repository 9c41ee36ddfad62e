# NLP workers follow their consumer lag. This needs KEDA, which reaches Kafka from its own namespace.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: hermes-nlp
spec:
  scaleTargetRef: {name: hermes-nlp}
  minReplicaCount: 1
  maxReplicaCount: 24  # Workers beyond the number of partitions would be idle.
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka.default.svc:9092
        topic: clean-news
        consumerGroup: hermes-nlp-clean-news
        offsetResetPolicy: earliest
        lagThreshold: "5000"  # For each worker: a quarter of a minute's work.
