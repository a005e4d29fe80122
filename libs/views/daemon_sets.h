#pragma once

namespace pinnace {

// On a DaemonSet: a number that the api-server raises with each change of the template.
inline constexpr char kTemplateGenerationAnnotation[] = "deprecated.daemonset.template.generation";

}  // namespace pinnace
