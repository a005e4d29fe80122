#include "services/kubelet-agent/runtimes/cri/pod_setup/variables.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"
#include "pinnace/v1/service.pb.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/downward_api.h"

namespace pinnace::kubelet_agent {
namespace {

// A variable's value, or nothing for an optional key that is missing.
using MaybeValue = absl::StatusOr<std::optional<std::string>>;

std::string AsVariableName(absl::string_view name) {
  return absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
}

// Adds a Service's variables: Kubernetes' own, and those that Docker's links once gave.
void AddServiceLinks(const v1::Service& service, KeyValues& variables) {
  const std::string& ip = service.spec().cluster_ip();
  if (ip.empty() || ip == "None") return;
  const std::string name = AsVariableName(service.metadata().name());
  variables[name + "_SERVICE_HOST"] = ip;
  for (const v1::ServicePort& port : service.spec().ports()) {
    const std::string number = absl::StrCat(port.port());
    const std::string protocol = absl::AsciiStrToLower(port.protocol());
    const std::string url = absl::StrCat(protocol, "://", ip, ":", number);
    if (&port == &service.spec().ports(0)) {
      variables[name + "_SERVICE_PORT"] = number;
      variables[name + "_PORT"] = url;
    }
    if (!port.name().empty()) {
      variables[absl::StrCat(name, "_SERVICE_PORT_", AsVariableName(port.name()))] = number;
    }
    const std::string link = absl::StrCat(name, "_PORT_", number, "_", port.protocol());
    variables[link] = url;
    variables[link + "_PROTO"] = protocol;
    variables[link + "_PORT"] = number;
    variables[link + "_ADDR"] = ip;
  }
}

template <typename Source>
absl::StatusOr<KeyValues> VariablesIn(const Kind& kind, const Source& source,
                                      const PodInputs& inputs) {
  return inputs.DataOf(ReferenceIn(kind, source), source.optional(), PodInputs::Use::kVariables);
}

template <typename Selector>
MaybeValue ValueOfKey(const Kind& kind, const Selector& selector, const PodInputs& inputs) {
  const absl::StatusOr<KeyValues> data = VariablesIn(kind, selector, inputs);
  if (!data.ok()) return data.status();
  if (const auto found = data->find(selector.key()); found != data->end()) return found->second;
  if (selector.optional()) return std::nullopt;
  return MissingKeyError(ReferenceIn(kind, selector), selector.key());
}

MaybeValue ValueFrom(const v1::EnvVarSource& source, const std::string& container,
                     const PodInputs& inputs) {
  if (source.has_config_map_key_ref()) {
    return ValueOfKey(kinds::kConfigMap, source.config_map_key_ref(), inputs);
  }
  if (source.has_secret_key_ref()) {
    return ValueOfKey(kinds::kSecret, source.secret_key_ref(), inputs);
  }
  const absl::StatusOr<std::string> value =
      source.has_field_ref() ? DownwardField(inputs.pod, source.field_ref())
                             : DownwardResource(inputs.pod.spec(), source.resource_field_ref(),
                                                container, inputs.allocatable);
  if (!value.ok()) return value.status();
  return *value;
}

}  // namespace

absl::StatusOr<KeyValues> VariablesOf(const v1::Container& container, const PodInputs& inputs) {
  KeyValues variables;
  for (const ObjectPtr& service : inputs.services) {
    AddServiceLinks(service->As<v1::Service>(), variables);
  }
  size_t bytes = 0;
  const auto set = [&](const std::string& name, const std::string& value) {
    bytes += name.size() + value.size();
    variables[name] = value;
  };
  const absl::Status too_large = absl::InvalidArgumentError(
      "env: the variables come to more than 2 MiB; put large values in a volume");

  for (const v1::EnvFromSource& source : container.env_from()) {
    const absl::StatusOr<KeyValues> data =
        source.has_secret_ref() ? VariablesIn(kinds::kSecret, source.secret_ref(), inputs)
                                : VariablesIn(kinds::kConfigMap, source.config_map_ref(), inputs);
    if (!data.ok()) return data.status();
    for (const auto& [key, value] : *data) {
      set(source.prefix() + key, value);
      if (bytes > kMaxExpandedBytes) return too_large;
    }
  }
  for (const v1::EnvVar& variable : container.env()) {
    const MaybeValue value = variable.has_value_from()
                                 ? ValueFrom(variable.value_from(), container.name(), inputs)
                                 : MaybeValue(ExpandVariables(variable.value(), variables).text);
    if (!value.ok()) return value.status();
    if (value->has_value()) set(variable.name(), **value);
    if (bytes > kMaxExpandedBytes) return too_large;
  }
  // Values are checked here because the runtime's error would quote the value, which may be a
  // secret.
  for (const auto& [name, value] : variables) {
    if (value.find('\0') != std::string::npos || ValidUtf8Prefix(value) != value.size()) {
      return absl::InvalidArgumentError(absl::StrCat("env: the value of ", QuotedExcerpt(name),
                                                     " is not text; put binary data in a volume"));
    }
  }
  return variables;
}

Expansion ExpandVariables(absl::string_view text, const KeyValues& variables) {
  Expansion result;
  // No reference can begin in what follows the last parenthesis.
  const size_t last_parenthesis = text.rfind(')');
  const size_t after_references =
      last_parenthesis == text.npos ? text.size() : text.size() - last_parenthesis - 1;
  while (!text.empty() && result.text.size() <= kMaxExpandedBytes) {
    // Each turn replaces the first `length` bytes: a plain byte, "$$" or "$(NAME)".
    size_t length = 1;
    absl::string_view replacement = text.substr(0, 1);
    if (text.substr(0, 2) == "$$") {
      length = 2;
    } else if (text.substr(0, 2) == "$(" && text.size() > after_references) {
      length = text.find(')') + 1;
      const absl::string_view name = text.substr(2, length - 3);
      const auto found = variables.find(name);
      const bool known = found != variables.end();
      replacement = known ? absl::string_view(found->second) : text.substr(0, length);
      if (!known || replacement.empty()) result.without_value.emplace_back(name);
    }
    absl::StrAppend(&result.text, replacement);
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace pinnace::kubelet_agent
