# Turns the cluster of docker-compose.yml into one with no single point of failure: three members
# of etcd, and two of each service of the control plane.
#
#   docker compose -f docker-compose.yml -f deploy/compose.ha.yml up --detach
#
# This cluster does not share the plain cluster's data. `pinnace snapshot` moves data between them:
# see docs/operations.md.

x-process: &process
  image: ${PINNACE_IMAGE:-pinnace:local}
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: "no"
  depends_on:
    init: {condition: service_completed_successfully}

x-health: &health
  test: [CMD, pinnace, health, --dir, /credentials, "127.0.0.1:21051"]
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 30s

x-api-server: &api-server >-
  sh -c 'exec pinnace-api-server --credentials /credentials --advertise-host $$HOSTNAME
  --store etcd://etcd-1:2379,etcd-2:2379,etcd-3:2379 --etcd-credentials /credentials/etcd
  --grpc-listen 0.0.0.0:21051 --https-listen 0.0.0.0:21443 --enable-faults
  --node-grace ${PINNACE_NODE_GRACE:-4s} --eviction-delay ${PINNACE_EVICTION_DELAY:-2s}'

x-controller-manager: &controller-manager >-
  pinnace-controller-manager --credentials /credentials --leader-elect --node-startup-grace 87600h
  --server api-server:21051,api-server-2:21051 --health-listen 127.0.0.1:21051

x-scheduler: &scheduler >-
  sh -c 'exec pinnace-scheduler --credentials /credentials --leader-elect
  --listen 0.0.0.0:21052 --advertise-host $$HOSTNAME
  --server api-server:21051,api-server-2:21051 --health-listen 127.0.0.1:21051'

# A peer's certificate names its service, and its address changes, so only the authority is checked.
# The flag for that begins with --experimental before etcd 3.6, so its name is taken from the help.
x-etcd: &etcd >-
  sh -c 'exec etcd --name $$HOSTNAME --data-dir /data
  --listen-client-urls https://0.0.0.0:2379 --advertise-client-urls https://$$HOSTNAME:2379
  --listen-peer-urls https://0.0.0.0:2380 --initial-advertise-peer-urls https://$$HOSTNAME:2380
  --initial-cluster etcd-1=https://etcd-1:2380,etcd-2=https://etcd-2:2380,etcd-3=https://etcd-3:2380
  --heartbeat-interval 50 --election-timeout 500 --pre-vote --snapshot-count 5000
  --client-cert-auth --trusted-ca-file /credentials/ca.crt
  --cert-file /credentials/tls.crt --key-file /credentials/tls.key
  --peer-client-cert-auth --peer-trusted-ca-file /credentials/ca.crt
  --peer-cert-file /credentials/tls.crt --peer-key-file /credentials/tls.key
  $$(etcd --help 2>&1 | grep -om1 -e "--[a-z-]*peer-skip-client-san-verification")'

x-node: &node
  environment:
    PINNACE_SERVER: api-server:21051,api-server-2:21051

services:
  init:
    command: >-
      /usr/local/lib/pinnace/init --ha
      --address 127.0.0.1:${PINNACE_GRPC_PORT:-21052},127.0.0.1:${PINNACE_GRPC_PORT_2:-21053}
      --https-address 127.0.0.1:${PINNACE_HTTPS_PORT:-21444}
      --node node-1 --node node-2 --node node-3 --node simulated-1
    volumes:
      - api-server-2-credentials:/credentials/api-server-2
      - controller-manager-2-credentials:/credentials/controller-manager-2
      - scheduler-2-credentials:/credentials/scheduler-2
      - etcd-1-credentials:/credentials/etcd-1
      - etcd-2-credentials:/credentials/etcd-2
      - etcd-3-credentials:/credentials/etcd-3

  etcd-1:
    <<: *process
    hostname: etcd-1
    command: *etcd
    volumes: ["etcd-1-credentials:/credentials:ro", "etcd-1-data:/data"]

  etcd-2:
    <<: *process
    hostname: etcd-2
    command: *etcd
    volumes: ["etcd-2-credentials:/credentials:ro", "etcd-2-data:/data"]

  etcd-3:
    <<: *process
    hostname: etcd-3
    command: *etcd
    volumes: ["etcd-3-credentials:/credentials:ro", "etcd-3-data:/data"]

  api-server:
    hostname: api-server
    command: *api-server

  api-server-2:
    <<: *process
    hostname: api-server-2
    command: *api-server
    healthcheck: *health
    ports:
      - "127.0.0.1:${PINNACE_GRPC_PORT_2:-21053}:21051"
      - "127.0.0.1:${PINNACE_HTTPS_PORT_2:-21445}:21443"
    volumes: ["api-server-2-credentials:/credentials"]

  controller-manager:
    command: *controller-manager

  controller-manager-2:
    <<: *process
    command: *controller-manager
    healthcheck: *health
    volumes: ["controller-manager-2-credentials:/credentials"]

  scheduler:
    hostname: scheduler
    command: *scheduler

  scheduler-2:
    <<: *process
    hostname: scheduler-2
    command: *scheduler
    healthcheck: *health
    volumes: ["scheduler-2-credentials:/credentials"]

  node-1: *node
  node-2: *node
  node-3: *node

  simulated-1:
    command: >-
      pinnace-kubelet-agent --credentials /credentials
      --server api-server:21051,api-server-2:21051 --health-listen 127.0.0.1:21051
      --node-name simulated-1 --node-label topology.kubernetes.io/zone=zone-a

volumes:
  api-server-2-credentials:
  controller-manager-2-credentials:
  scheduler-2-credentials:
  etcd-1-credentials:
  etcd-2-credentials:
  etcd-3-credentials:
  etcd-1-data:
  etcd-2-data:
  etcd-3-data:
