# yaml-language-server: $schema=../../docs/drill.schema.json
# A node dies. The others keep serving, and take over its pods.
apiVersion: pinnace.dev/v1
kind: Drill
nodes: 3
manifests: [manifests/web.yaml]
always:
  - {of: deployment/web, minReady: 4}
steps:
  - at: 1s
    stop: node/node-1
  - eventually:
      - {of: deployment/web, minReady: 6, maxPerNode: 3}
    within: 30s
  - start: node/node-1
  - eventually:
      - {of: node/node-1, ready: true}
      - {of: deployment/web, settled: true}
    within: 30s
