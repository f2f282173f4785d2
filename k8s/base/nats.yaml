# One server is enough: tasks are sent again from the catalog. Its disk keeps only the events.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  serviceName: nats
  selector: {matchLabels: &nats {app.kubernetes.io/name: nats}}
  template:
    metadata: {labels: *nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nats
          image: nats:2.10-alpine
          command: [nats-server, --config, /srv/config/nats.conf]
          env:
            - name: SECRET
              valueFrom: {secretKeyRef: {name: mesh, key: PICMESH_MESH_SECRET}}
            - {name: NATS_TOKEN, value: '"$(SECRET)"'}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          livenessProbe: {httpGet: {path: /varz, port: monitor}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /healthz, port: monitor}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /srv/config}
            - {name: store, mountPath: /srv/nats}
      volumes:
        - {name: config, configMap: {name: nats}}
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: nats}
spec:
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: nats, port: 4222}
    - {name: monitor, port: 8222}
