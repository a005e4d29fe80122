#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {

AdmissionPlugins BuiltInAdmissionPlugins(const WriteIndex& index,
                                         absl::Duration default_toleration) {
  AdmissionPlugins plugins;
  plugins.push_back(NewNamespaceLifecycle());
  plugins.push_back(NewDefinitionLifecycle(index));
  plugins.push_back(NewPodAdmission(index, default_toleration));
  plugins.push_back(NewPodStatus());
  plugins.push_back(NewPriority(index));
  plugins.push_back(NewServiceAllocation(index));
  plugins.push_back(NewDeploymentMetadata());
  plugins.push_back(NewDaemonSetGeneration());
  plugins.push_back(NewDisruptionBudget(index));
  // The warnings come last, as they are about the object that the other plugins leave.
  plugins.push_back(NewWarnings(index));
  return plugins;
}

}  // namespace pinnace::api_server
