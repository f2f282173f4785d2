# Each service's name, and how few replicas it may have. The rest is in trigger.yaml.
apiVersion: v1
kind: List
items:
  # These answer queries or calls, which KEDA cannot see. So does the crawler, which has no queue.
  - &scaled
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: &it decoder}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it embedder}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it region-classifier}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it annotator}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it face-finder}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it feedback}
    spec: {minReplicaCount: 1, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}

  # These work only from their queues.
  - <<: *scaled
    metadata: {name: &it segmenter}
    spec: {minReplicaCount: 0, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it caption-parser}
    spec: {minReplicaCount: 0, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it photo-classifier}
    spec: {minReplicaCount: 0, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it structure-analyzer}
    spec: {minReplicaCount: 0, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
  - <<: *scaled
    metadata: {name: &it text-reader}
    spec: {minReplicaCount: 0, scaleTargetRef: {name: *it}, triggers: [{metadata: {consumer: *it}}]}
