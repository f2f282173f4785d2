# A Deployment is only a name here: that of a gateway's role, or of a service. The rest is in
# patches/, where a pod learns from its label what to run.
apiVersion: v1
kind: List
items:
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api, labels: &it {app.kubernetes.io/name: api}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: combiner, labels: &it {app.kubernetes.io/name: combiner}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: indexer, labels: &it {app.kubernetes.io/name: indexer}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: decoder, labels: &it {app.kubernetes.io/name: decoder}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: embedder, labels: &it {app.kubernetes.io/name: embedder}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: segmenter, labels: &it {app.kubernetes.io/name: segmenter}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: caption-parser, labels: &it {app.kubernetes.io/name: caption-parser}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: region-classifier, labels: &it {app.kubernetes.io/name: region-classifier}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: annotator, labels: &it {app.kubernetes.io/name: annotator}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: photo-classifier, labels: &it {app.kubernetes.io/name: photo-classifier}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: face-finder, labels: &it {app.kubernetes.io/name: face-finder}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: structure-analyzer, labels: &it {app.kubernetes.io/name: structure-analyzer}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: feedback, labels: &it {app.kubernetes.io/name: feedback}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: crawler, labels: &it {app.kubernetes.io/name: crawler}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
  - <<: *deployment
    metadata: {name: text-reader, labels: &it {app.kubernetes.io/name: text-reader}}
    spec: {selector: {matchLabels: *it}, template: {metadata: {labels: *it}}}
