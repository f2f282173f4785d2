# For those that hold a model, a whole picture or a vector index in memory.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: picmesh
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
