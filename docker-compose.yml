# The mesh on one machine. See docs/deploying.md.
#
#   export PICMESH_PICTURES=~/Pictures
#   export PICMESH_MESH_SECRET=$(openssl rand -hex 16) PICMESH_WRITE_TOKEN=$(openssl rand -hex 16)
#   docker compose up --build --scale embedder=2
name: picmesh

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-environment: &environment
  PICMESH_NATS_URL: nats://nats:4222
  PICMESH_MESH_SECRET: ${PICMESH_MESH_SECRET:?set it to a secret of at least 16 characters}
  PICMESH_BLOBS_URL: /srv/blobs

x-pictures: &pictures ${PICMESH_PICTURES:?set it to the folder to index}:/srv/pictures:ro

x-picmesh: &picmesh
  <<: *hardened
  image: picmesh
  pull_policy: never # it is built here
  tmpfs: [/tmp]
  volumes: [blobs:/srv/blobs, cache:/srv/cache]
  environment: *environment
  depends_on: [nats]
  stop_grace_period: 2m30s # a task may take two minutes

x-service: &service
  <<: *picmesh
  entrypoint: [picmesh, service, --host, 0.0.0.0, --verbose]

services:
  nats:
    <<: *hardened
    image: nats:2.10-alpine
    command: [nats-server, --config, /srv/config/nats.conf]
    environment:
      NATS_TOKEN: '"${PICMESH_MESH_SECRET}"'
    volumes: [./k8s/base/nats.conf:/srv/config/nats.conf:ro, nats:/srv/nats]

  gateway:
    <<: *picmesh
    build: {context: ., args: {EXTRAS: "${PICMESH_EXTRAS:-}"}}
    pull_policy: build
    command: [gateway, /srv/pictures, --host, 0.0.0.0]
    environment:
      <<: *environment
      PICMESH_WRITE_TOKEN: ${PICMESH_WRITE_TOKEN:?set it to a secret of at least 16 characters}
      PICMESH_READ_TOKEN: ${PICMESH_READ_TOKEN:-}
      PICMESH_DISABLED: ${PICMESH_DISABLED:-}
    volumes: [library:/srv/library, blobs:/srv/blobs, *pictures]
    # For several gateways, give a range: PICMESH_PORTS=8377-8379.
    ports: ["127.0.0.1:${PICMESH_PORTS:-8377}:8377"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8377/readyz")
      start_period: 1m

  decoder:
    <<: *service
    command: [decoder]
    volumes: [blobs:/srv/blobs, cache:/srv/cache, *pictures]
  embedder: {<<: *service, command: [embedder]}
  segmenter: {<<: *service, command: [segmenter]}
  caption-parser: {<<: *service, command: [caption-parser]}
  region-classifier: {<<: *service, command: [region-classifier]}
  annotator: {<<: *service, command: [annotator]}
  photo-classifier: {<<: *service, command: [photo-classifier]}
  face-finder: {<<: *service, command: [face-finder]}
  structure-analyzer: {<<: *service, command: [structure-analyzer]}
  feedback: {<<: *service, command: [feedback]}
  crawler: {<<: *service, command: [crawler]}
  text-reader: {<<: *service, command: [text-reader]} # idle unless the image has its extra

volumes:
  library:
  blobs:
  cache:
  nats:
