apiVersion: v1
kind: Service
metadata:
  name: hermes-web
spec:
  selector: {app: hermes, stage: web}
  ports:
    - {name: http, port: 8700}
---
apiVersion: v1
kind: Service
metadata:
  name: hermes-nlp-api
spec:
  selector: {app: hermes, stage: nlp-api}
  ports:
    - {name: http, port: 8701}
---
# The NLP service asks for no password, so only this namespace may call it. Metrics may be read from any.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hermes-nlp-api
spec:
  podSelector:
    matchLabels: {app: hermes, stage: nlp-api}
  ingress:
    - from: [{podSelector: {}}]
    - ports: [{port: 8710}]
