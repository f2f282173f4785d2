- {op: add, path: /spec/maxReplicaCount, value: 8}
- {op: add, path: /spec/pollingInterval, value: 10}
- {op: add, path: /spec/triggers/0/type, value: nats-jetstream}
- {op: add, path: /spec/triggers/0/metadata/natsServerMonitoringEndpoint, value: "nats.picmesh:8222"}
- {op: add, path: /spec/triggers/0/metadata/account, value: $G}
- {op: add, path: /spec/triggers/0/metadata/stream, value: PICMESH_TASKS}
# The gateway queues up to 64 tasks for each replica, so a backlog about doubles them each round.
- {op: add, path: /spec/triggers/0/metadata/lagThreshold, value: "24"}
