#include "services/scheduler/rules/options.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>

namespace pinnace::scheduler {

bool FitOptions::Ignores(absl::string_view resource) const {
  const size_t slash = resource.find('/');
  if (slash == absl::string_view::npos || absl::StrContains(resource, "kubernetes.io/")) {
    return false;
  }
  return absl::c_linear_search(ignored, resource) ||
         absl::c_linear_search(ignored_groups, resource.substr(0, slash));
}

}  // namespace pinnace::scheduler
