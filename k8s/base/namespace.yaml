apiVersion: v1
kind: Namespace
metadata:
  name: picmesh
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted # so that `kubectl apply` tells of a breach
