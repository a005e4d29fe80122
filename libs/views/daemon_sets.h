#pragma once

namespace pinnace {

// The annotation of a DaemonSet that holds a number, which the api-server raises with each change
// of the pod template.
inline constexpr char kTemplateGenerationAnnotation[] = "deprecated.daemonset.template.generation";

}  // namespace pinnace
