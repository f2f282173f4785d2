# Nothing comes in but what is listed. What goes out is left open, because the addresses of
# PostgreSQL, S3, the model hub and crawled sites are the operator's own.
apiVersion: v1
kind: List
items:
  - &policy
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: deny}
    spec: {podSelector: {}, policyTypes: [Ingress]}

  - <<: *policy
    metadata: {name: api}
    spec:
      podSelector: {matchLabels: {app.kubernetes.io/name: api}}
      ingress:
        - ports: [{port: 8377}] # from anywhere, with a token

  - <<: *policy
    metadata: {name: services}
    spec:
      podSelector: {matchLabels: {app.kubernetes.io/component: service}}
      ingress:
        - ports: [{port: 50051}]
          from:
            - &mesh
              podSelector:
                matchExpressions:
                  - {key: app.kubernetes.io/component, operator: In, values: [gateway, service]}

  - <<: *policy
    metadata: {name: nats}
    spec:
      podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ingress:
        - ports: [{port: 4222}]
          from:
            - *mesh
            # Give this label to a namespace whose programs send to picmesh.ingest.
            - namespaceSelector: {matchLabels: {picmesh-ingest: allowed}}
