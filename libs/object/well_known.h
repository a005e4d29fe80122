#pragma once

// Names that several components must agree on.
namespace pinnace {

inline constexpr char kDefaultNamespace[] = "default";
inline constexpr char kSystemNamespace[] = "kube-system";
inline constexpr char kPublicNamespace[] = "kube-public";
inline constexpr char kNodeLeaseNamespace[] = "kube-node-lease";

inline constexpr char kDefaultScheduler[] = "default-scheduler";

// The names of the components. The names of the controller-manager and the scheduler are also the
// names of their Leases in kube-system.
inline constexpr char kApiServerName[] = "api-server";
inline constexpr char kControllerManagerName[] = "controller-manager";
inline constexpr char kSchedulerName[] = "scheduler";

inline constexpr char kHostnameLabel[] = "kubernetes.io/hostname";
inline constexpr char kOsLabel[] = "kubernetes.io/os";
inline constexpr char kArchLabel[] = "kubernetes.io/arch";
inline constexpr char kZoneLabel[] = "topology.kubernetes.io/zone";
inline constexpr char kNamespaceNameLabel[] = "kubernetes.io/metadata.name";

// The annotation in which `kubectl apply` keeps the manifest that it last sent.
inline constexpr char kLastAppliedAnnotation[] = "kubectl.kubernetes.io/last-applied-configuration";

// The label of an EndpointSlice that names its Service.
inline constexpr char kServiceNameLabel[] = "kubernetes.io/service-name";

// Every real node answers its own pods' DNS queries at this address.
inline constexpr char kClusterDnsAddress[] = "10.96.0.10";
inline constexpr char kClusterDomain[] = "cluster.local";

inline constexpr char kNotReadyTaint[] = "node.kubernetes.io/not-ready";
inline constexpr char kUnreachableTaint[] = "node.kubernetes.io/unreachable";
inline constexpr char kUnschedulableTaint[] = "node.kubernetes.io/unschedulable";

inline constexpr char kOrphanFinalizer[] = "orphan";
inline constexpr char kForegroundFinalizer[] = "foregroundDeletion";
// The finalizer that stays in a Namespace's spec.finalizers until its contents are gone.
inline constexpr char kNamespaceFinalizer[] = "kubernetes";

inline constexpr char kDeletionCostAnnotation[] = "controller.kubernetes.io/pod-deletion-cost";

// The annotations that script how a pod behaves on a simulated node.
inline constexpr char kStartDelayAnnotation[] = "pinnace.dev/start-delay";
inline constexpr char kRunForAnnotation[] = "pinnace.dev/run-for";
inline constexpr char kExitCodeAnnotation[] = "pinnace.dev/exit-code";
inline constexpr char kReadyAnnotation[] = "pinnace.dev/ready";

}  // namespace pinnace
