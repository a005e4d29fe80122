# A second profile, "ssd-only", which keeps its pods to the nodes labelled disk=ssd and packs them.
#
#   pinnace up --scheduler-config examples/scheduler/two-profiles.yaml
#   pinnace label node node-2 node-3 disk=ssd
#   pinnace apply -f examples/scheduler/second-profile.yaml
apiVersion: kubescheduler.config.k8s.io/v1beta3
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: default-scheduler
  - schedulerName: ssd-only
    plugins:
      score:
        disabled:
          - name: PodTopologySpread
    pluginConfig:
      - name: NodeAffinity
        args:
          addedAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions:
                    - {key: disk, operator: In, values: [ssd]}
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
