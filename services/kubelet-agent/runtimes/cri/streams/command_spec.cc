#include "services/kubelet-agent/runtimes/cri/streams/command_spec.h"

#include <utility>

#include "libs/text/json.h"

namespace pinnace::kubelet_agent {

absl::StatusOr<std::string> CommandSpec(absl::string_view container_spec,
                                        const std::vector<std::string>& command, bool tty) {
  const absl::StatusOr<Json> spec = ParseJson(container_spec);
  const Json* own = spec.ok() ? FindMember(*spec, "process") : nullptr;
  if (own == nullptr || !own->is_object()) {
    return absl::InternalError("the container's runtime spec cannot be read");
  }
  boost::json::object process = own->get_object();
  process["args"] = boost::json::array(command.begin(), command.end());
  process["terminal"] = tty;
  if (tty) {
    boost::json::array variables;
    const Json* inherited = FindMember(*own, "env");
    if (inherited != nullptr && inherited->is_array()) {
      for (const Json& variable : inherited->get_array()) {
        if (variable.is_string() && variable.get_string().starts_with("TERM=")) continue;
        variables.push_back(variable);
      }
    }
    variables.emplace_back("TERM=xterm");
    process["env"] = std::move(variables);
  }
  return WriteJson(Json(std::move(process)));
}

}  // namespace pinnace::kubelet_agent
