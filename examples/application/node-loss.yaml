# yaml-language-server: $schema=../../docs/drill.schema.json
# The shop keeps two replicas while a node is dead, and gets its third back.
apiVersion: pinnace.dev/v1
kind: Drill
manifests: [shop.yaml]
always:
  - {of: deployment/shop, minReady: 2}
steps:
  - stop: node/node-1
  - eventually:
      - {of: deployment/shop, minReady: 3}
    within: 30s
