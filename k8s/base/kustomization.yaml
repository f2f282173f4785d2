# An overlay supplies the image, the storage and the secrets: see ../example.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: picmesh
resources:
  - namespace.yaml
  - nats.yaml
  - deployments.yaml
  - api.yaml
  - network-policies.yaml

configMapGenerator:
  - name: nats
    files: [nats.conf]
  - name: picmesh
    literals:
      - PICMESH_NATS_URL=nats://nats:4222
      # A pod sees all the node's cores, and not its own share of them.
      - PICMESH_WORKERS=2
      - PICMESH_THREADS=1

patches:
  - {path: patches/pod.yaml, target: {kind: Deployment}}
  - {path: patches/gateway.yaml, target: {kind: Deployment, name: api|combiner|indexer}}
  - path: patches/service.yaml
    target: {kind: Deployment, labelSelector: "app.kubernetes.io/name notin (api, combiner, indexer)"}
  - {path: patches/large.yaml, target: {kind: Deployment, name: decoder|embedder|text-reader|indexer}}

replicas:
  - {name: api, count: 2}
  - {name: text-reader, count: 0} # raise it if the image has its extra
