# yaml-language-server: $schema=../../docs/drill.schema.json
# A node is cut off twice. The first time it is back within its grace, and nothing happens. The second
# time its pods are replaced, and it stops them once it hears of that.
apiVersion: pinnace.dev/v1
kind: Drill
nodes: 3
manifests: [manifests/web.yaml]
always:
  - {of: deployment/web, minReady: 4, maxRestarts: 0}
steps:
  - partition: node/node-2
  - wait: 1s
  - heal: node/node-2
  - always:
      - {of: deployment/web, minReady: 6}
      - {of: node/node-2, ready: true}
    for: 5s

  - partition: node/node-2
  - eventually:
      - {of: node/node-2, ready: false}
      - {of: deployment/web, settled: false}
    within: 10s
  - eventually:
      - {of: deployment/web, minReady: 6, maxPerNode: 3}
    within: 30s
  - heal: node/node-2
  - eventually:
      - {of: node/node-2, ready: true}
      - {of: deployment/web, settled: true}
    within: 10s
