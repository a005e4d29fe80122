// The table of built-in kinds, in the order of their numbers.
//
// A row gives `kinds::kNAME` (kind.h), an entry of BuiltInKinds() (kind_set.h), and an entry of
// BuiltInCatalog() (libs/kinds/built_in.h), which the function ServeNAME() supplies from the kind's
// file of rules. The kind's message is pinnace::PACKAGE::NAME, and the number is that of its field
// in the message Object, so it is never reused.
//
// PINNACE_KIND(number, NAME, PACKAGE, group, storage version, plural, namespaced)

PINNACE_KIND(1, Pod, v1, "", "v1", "pods", true)
PINNACE_KIND(2, Node, v1, "", "v1", "nodes", false)
PINNACE_KIND(3, Namespace, v1, "", "v1", "namespaces", false)
PINNACE_KIND(4, Event, v1, "", "v1", "events", true)
PINNACE_KIND(5, Lease, v1, "coordination.k8s.io", "v1", "leases", true)
PINNACE_KIND(6, ReplicationController, v1, "", "v1", "replicationcontrollers", true)
PINNACE_KIND(7, ReplicaSet, v1, "apps", "v1", "replicasets", true)
PINNACE_KIND(8, ConfigMap, v1, "", "v1", "configmaps", true)
PINNACE_KIND(9, Secret, v1, "", "v1", "secrets", true)
PINNACE_KIND(10, ServiceAccount, v1, "", "v1", "serviceaccounts", true)
PINNACE_KIND(11, Service, v1, "", "v1", "services", true)
PINNACE_KIND(12, EndpointSlice, v1, "discovery.k8s.io", "v1", "endpointslices", true)
PINNACE_KIND(13, PriorityClass, v1, "scheduling.k8s.io", "v1", "priorityclasses", false)
PINNACE_KIND(14, PodDisruptionBudget, v1, "policy", "v1", "poddisruptionbudgets", true)
PINNACE_KIND(15, Deployment, v1, "apps", "v1", "deployments", true)
PINNACE_KIND(16, DaemonSet, v1, "apps", "v1", "daemonsets", true)
PINNACE_KIND(17, StatefulSet, v1, "apps", "v1", "statefulsets", true)
PINNACE_KIND(18, ControllerRevision, v1, "apps", "v1", "controllerrevisions", true)
PINNACE_KIND(19, Job, v1, "batch", "v1", "jobs", true)
PINNACE_KIND(20, PersistentVolumeClaim, v1, "", "v1", "persistentvolumeclaims", true)
PINNACE_KIND(21, CustomResourceDefinition, apiextensions::v1, "apiextensions.k8s.io", "v1",
             "customresourcedefinitions", false)
