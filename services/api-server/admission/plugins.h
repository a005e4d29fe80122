#pragma once

#include <memory>
#include <vector>

#include <absl/time/time.h>

#include "services/api-server/admission/plugin.h"
#include "services/api-server/admission/write_index.h"

// The built-in admission plugins. Each is defined in the file of its name, and `index` must outlive
// the plugins that are given it.
namespace pinnace::api_server {

using AdmissionPlugins = std::vector<std::unique_ptr<AdmissionPlugin>>;

// Returns all of the plugins below, in the order in which they run.
AdmissionPlugins BuiltInAdmissionPlugins(const WriteIndex& index,
                                         absl::Duration default_toleration);

// Refuses new objects in a namespace that is missing or terminating, and the deletion of the
// namespaces that the cluster cannot do without.
std::unique_ptr<AdmissionPlugin> NewNamespaceLifecycle();

// Settles the accepted names and the conditions of a CustomResourceDefinition within its own write,
// so that it is established when that returns. Refuses new objects of a definition that is being
// deleted.
std::unique_ptr<AdmissionPlugin> NewDefinitionLifecycle(const WriteIndex& index);

// Gives a pod its default tolerations and its priority. These are Kubernetes' plugins
// DefaultTolerationSeconds and Priority, in the one function that the tools call too.
std::unique_ptr<AdmissionPlugin> NewPodAdmission(const WriteIndex& index,
                                                 absl::Duration default_toleration);

// Keeps a write to a pod's status from changing who owns the pod, and from dropping fields that
// the writer may not know of.
std::unique_ptr<AdmissionPlugin> NewPodStatus();

// Lets at most one PriorityClass be the default, and refuses the deletion of the built-in ones.
std::unique_ptr<AdmissionPlugin> NewPriority(const WriteIndex& index);

// Gives a Service its cluster IP and node ports, or checks that those it asks for are free.
std::unique_ptr<AdmissionPlugin> NewServiceAllocation(const WriteIndex& index);

// Checks a Deployment's rollback annotation, and keeps a write to its status from changing its
// labels.
std::unique_ptr<AdmissionPlugin> NewDeploymentMetadata();

// Checks a DaemonSet's template generation, and keeps a write to its status from changing the
// generation.
std::unique_ptr<AdmissionPlugin> NewDaemonSetGeneration();

// Lets an eviction go ahead only if the pod's PodDisruptionBudget allows it.
std::unique_ptr<AdmissionPlugin> NewDisruptionBudget(const WriteIndex& index);

// Warns a user of a manifest that is valid but will not do what its author meant.
std::unique_ptr<AdmissionPlugin> NewWarnings(const WriteIndex& index);

}  // namespace pinnace::api_server
