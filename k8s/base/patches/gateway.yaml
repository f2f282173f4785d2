apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      labels: {app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: picmesh
          args: [gateway, --role, $(NAME), --host, 0.0.0.0]
          ports: [{name: http, containerPort: 8377}]
          # Only gateways are given the catalog's address and the API's tokens.
          envFrom:
            - configMapRef: {name: picmesh}
            - secretRef: {name: mesh}
            - secretRef: {name: gateway}
          resources:
            requests: {memory: 512Mi}
            limits: {memory: 4Gi} # enough for a million pictures, whose index is mapped
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 10, periodSeconds: 5}
          # It goes on answering until the Service has stopped sending it requests.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
