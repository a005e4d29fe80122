# yaml-language-server: $schema=../../docs/drill.schema.json
# Both nodes of zone-a die at once. The two other zones share its pods evenly.
apiVersion: pinnace.dev/v1
kind: Drill
nodes: 4
manifests: [manifests/web.yaml]
always:
  - {of: deployment/web, minReady: 4, maxPerZone: 3}
steps:
  - stop: zone/zone-a
  - eventually:
      - {of: deployment/web, minReady: 6}
    within: 30s
