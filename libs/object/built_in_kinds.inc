// The table of built-in kinds, in the order of their numbers.
//
// A row gives `kinds::kNAME` (kind.h), an entry of BuiltInKinds() (kind_set.h), and an entry of
// BuiltInCatalog() (libs/kinds/built_in.h), which the function ServeNAME() supplies from the kind's
// file of rules. NAME is also the name of the kind's message in proto/pinnace/v1, and the number is
// that of its field in the message Object, so it is never reused.
//
// PINNACE_KIND(number, NAME, group, storage version, plural, namespaced)

PINNACE_KIND(1, Pod, "", "v1", "pods", true)
PINNACE_KIND(2, Node, "", "v1", "nodes", false)
PINNACE_KIND(3, Namespace, "", "v1", "namespaces", false)
PINNACE_KIND(4, Event, "", "v1", "events", true)
PINNACE_KIND(5, Lease, "coordination.k8s.io", "v1", "leases", true)
PINNACE_KIND(6, ReplicationController, "", "v1", "replicationcontrollers", true)
PINNACE_KIND(7, ReplicaSet, "apps", "v1", "replicasets", true)
PINNACE_KIND(8, ConfigMap, "", "v1", "configmaps", true)
PINNACE_KIND(9, Secret, "", "v1", "secrets", true)
PINNACE_KIND(10, ServiceAccount, "", "v1", "serviceaccounts", true)
PINNACE_KIND(11, Service, "", "v1", "services", true)
PINNACE_KIND(12, EndpointSlice, "discovery.k8s.io", "v1", "endpointslices", true)
PINNACE_KIND(13, PriorityClass, "scheduling.k8s.io", "v1", "priorityclasses", false)
PINNACE_KIND(14, PodDisruptionBudget, "policy", "v1", "poddisruptionbudgets", true)
PINNACE_KIND(15, Deployment, "apps", "v1", "deployments", true)
PINNACE_KIND(16, DaemonSet, "apps", "v1", "daemonsets", true)
PINNACE_KIND(17, StatefulSet, "apps", "v1", "statefulsets", true)
PINNACE_KIND(18, ControllerRevision, "apps", "v1", "controllerrevisions", true)
PINNACE_KIND(19, Job, "batch", "v1", "jobs", true)
PINNACE_KIND(20, PersistentVolumeClaim, "", "v1", "persistentvolumeclaims", true)
