# Copy this folder, fill in the three files, and `kubectl apply -k` it. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: picmesh
resources: [../base]
components: [../components/keda] # leave it out where KEDA is not installed

images:
  - {name: picmesh, newName: registry.example/picmesh, newTag: "0.1"}

configMapGenerator:
  - name: picmesh
    behavior: merge
    literals:
      - PICMESH_INDEX_URL=s3://pictures/picmesh/index
      - PICMESH_BLOBS_URL=s3://pictures/picmesh/blobs

secretGenerator:
  - {name: mesh, envs: [mesh.env]}
  - {name: gateway, envs: [gateway.env]}
