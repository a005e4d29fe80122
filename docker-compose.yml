# A cluster with each process in a container of its own, and three simulated nodes.
#
#   docker compose up --detach          The first time, this compiles Pinnace, which takes a while.
#   pinnace --dir .pinnace get nodes    ./.pinnace gets the address, the CA and the token.
#   kubectl --kubeconfig .pinnace/kubeconfig get nodes
#   docker compose kill node-1          A node crashes, and stays down until it is started.
#   docker compose down                 With --volumes, the cluster's data goes too.
#
# It also works with Debian's docker-compose 1.29. These variables change the defaults:
# PINNACE_GRPC_PORT, PINNACE_HTTPS_PORT, PINNACE_NODE_GRACE, PINNACE_EVICTION_DELAY and
# PINNACE_BASE_IMAGE.

x-image: &image
  image: ${PINNACE_IMAGE:-pinnace:local}
  pull_policy: never

x-health: &health
  test: [CMD, pinnace, health, --dir, /credentials, "127.0.0.1:21051"]
  interval: 2s
  timeout: 5s
  retries: 5
  start_period: 30s

x-process: &process
  <<: *image
  healthcheck: *health
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # What you kill stays dead: that is how failures are tried out.
  restart: "no"
  depends_on:
    init: {condition: service_completed_successfully}

services:
  init:
    <<: *image
    build:
      context: .
      dockerfile: deploy/Dockerfile
      network: host  # So that apt finds its mirror as the host does.
      args:
        BASE_IMAGE: ${PINNACE_BASE_IMAGE:-debian:12-slim}
    user: root
    network_mode: none
    command: >-
      /usr/local/lib/pinnace/init --address 127.0.0.1:${PINNACE_GRPC_PORT:-21052}
      --https-address 127.0.0.1:${PINNACE_HTTPS_PORT:-21444}
      --node node-1 --node node-2 --node node-3
    volumes:
      - ./.pinnace:/client
      - ./docker-compose.yml:/docker-compose.yml:ro
      - secrets:/secrets
      - api-server-credentials:/credentials/api-server
      - controller-manager-credentials:/credentials/controller-manager
      - scheduler-credentials:/credentials/scheduler
      - node-1-credentials:/credentials/node-1
      - node-2-credentials:/credentials/node-2
      - node-3-credentials:/credentials/node-3

  api-server:
    <<: *process
    command: >-
      pinnace-api-server --credentials /credentials --data /data
      --grpc-listen 0.0.0.0:21051 --https-listen 0.0.0.0:21443
      --node-grace ${PINNACE_NODE_GRACE:-4s} --eviction-delay ${PINNACE_EVICTION_DELAY:-2s}
    environment:
      SQLITE_TMPDIR: /data
    ports:
      - "127.0.0.1:${PINNACE_GRPC_PORT:-21052}:21051"
      - "127.0.0.1:${PINNACE_HTTPS_PORT:-21444}:21443"
    volumes: ["api-server-credentials:/credentials:ro", "data:/data"]

  controller-manager:
    <<: *process
    command: >-
      pinnace-controller-manager --credentials /credentials
      --server api-server:21051 --health-listen 127.0.0.1:21051
    volumes: ["controller-manager-credentials:/credentials:ro"]

  scheduler:
    <<: *process
    command: >-
      pinnace-scheduler --credentials /credentials
      --server api-server:21051 --health-listen 127.0.0.1:21051
    volumes: ["scheduler-credentials:/credentials:ro"]

  node-1:
    <<: *process
    command: >-
      pinnace-kubelet-agent --credentials /credentials
      --server api-server:21051 --health-listen 127.0.0.1:21051
      --node-name node-1 --node-label topology.kubernetes.io/zone=zone-a
    volumes: ["node-1-credentials:/credentials:ro"]

  node-2:
    <<: *process
    command: >-
      pinnace-kubelet-agent --credentials /credentials
      --server api-server:21051 --health-listen 127.0.0.1:21051
      --node-name node-2 --node-label topology.kubernetes.io/zone=zone-b
    volumes: ["node-2-credentials:/credentials:ro"]

  node-3:
    <<: *process
    command: >-
      pinnace-kubelet-agent --credentials /credentials
      --server api-server:21051 --health-listen 127.0.0.1:21051
      --node-name node-3 --node-label topology.kubernetes.io/zone=zone-c
    volumes: ["node-3-credentials:/credentials:ro"]

volumes:
  data:
  secrets:  # The certificate authority's key, which only init sees.
  api-server-credentials:
  controller-manager-credentials:
  scheduler-credentials:
  node-1-credentials:
  node-2-credentials:
  node-3-credentials:
