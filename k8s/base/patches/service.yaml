# A service needs no Service: each replica announces its own address.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      labels: {app.kubernetes.io/component: service}
    spec:
      containers:
        - name: picmesh
          args: [service, $(NAME), --host, 0.0.0.0, --port, "50051", --verbose]
          ports: [{name: grpc, containerPort: 50051}]
          # "live" serves while the model is fetched. The unnamed one waits for that, and for NATS.
          startupProbe: {grpc: {port: 50051, service: live}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {grpc: {port: 50051, service: live}, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {grpc: {port: 50051}, timeoutSeconds: 10, periodSeconds: 5}
