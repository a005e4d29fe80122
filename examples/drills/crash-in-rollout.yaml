# yaml-language-server: $schema=../../docs/drill.schema.json
# The whole control plane is killed in the middle of a rollout, which keeps to its bounds and finishes.
apiVersion: pinnace.dev/v1
kind: Drill
nodes: 3
manifests: [manifests/web.yaml]
always:
  - {of: deployment/web, minReady: 6, maxPods: 8}
steps:
  - restart: deployment/web
  - eventually:
      - {of: deployment/web, minReady: 7}
    within: 30s
  - kill: api-server
  - kill: controller-manager
  - kill: scheduler
  - wait: 2s
  - start: api-server
  - always:
      - {of: deployment/web, settled: false}
    for: 1s
  - start: controller-manager
  - start: scheduler
  - eventually:
      - {of: deployment/web, settled: true}
    within: 1m
