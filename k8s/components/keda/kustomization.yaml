# Scales each service by the length of its queue. KEDA must be installed, in the namespace `keda`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - scaled-objects.yaml
  - network-policy.yaml

patches:
  - {path: trigger.yaml, target: {kind: ScaledObject}}
