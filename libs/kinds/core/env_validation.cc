#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

absl::string_view CheckVariableName(absl::string_view name) {
  if (absl::c_all_of(name, [](char c) { return absl::ascii_isprint(c) && c != '='; })) {
    return {};
  }
  return "a variable's name may hold any printable ASCII character but '='";
}

// Returns the KEY of a field path of the form "MAP['KEY']", or nothing for any other path.
std::optional<absl::string_view> SubscriptOf(absl::string_view map, absl::string_view field) {
  if (!absl::ConsumePrefix(&field, map)) return std::nullopt;
  if (!absl::ConsumePrefix(&field, "['")) return std::nullopt;
  if (!absl::ConsumeSuffix(&field, "']")) return std::nullopt;
  return field;
}

template <typename KeySelector>
void ValidateKeySelector(const KeySelector& selector, const FieldPath& path, FieldErrors& errors) {
  ValidateText(selector.local_object_reference().name(), CheckDnsSubdomain, path.Child("name"),
               errors);
  ValidateRequiredText(selector.key(), CheckDataKey, path.Child("key"), errors);
}

void ValidateValueFrom(const v1::EnvVar& variable, const FieldPath& path, FieldErrors& errors) {
  const v1::EnvVarSource& source = variable.value_from();
  int sources = 0;
  if (source.has_field_ref()) {
    ++sources;
    ValidateFieldReference(source.field_ref(), ShownIn::kVariable, path.Child("fieldRef"), errors);
  }
  if (source.has_resource_field_ref()) {
    ++sources;
    ValidateResourceReference(source.resource_field_ref(), ShownIn::kVariable,
                              path.Child("resourceFieldRef"), errors);
  }
  if (source.has_config_map_key_ref()) {
    ++sources;
    ValidateKeySelector(source.config_map_key_ref(), path.Child("configMapKeyRef"), errors);
  }
  if (source.has_secret_key_ref()) {
    ++sources;
    ValidateKeySelector(source.secret_key_ref(), path.Child("secretKeyRef"), errors);
  }
  if (sources > 0 && !variable.value().empty()) {
    errors.Invalid(path, "a variable has a value or a valueFrom, not both");
  } else if (sources != 1) {
    errors.Invalid(
        path, "needs exactly one of fieldRef, resourceFieldRef, configMapKeyRef and secretKeyRef");
  }
}

void ValidateEnvFrom(const Repeated<v1::EnvFromSource>& sources, const FieldPath& list_path,
                     FieldErrors& errors) {
  for (int i = 0; i < sources.size(); ++i) {
    const v1::EnvFromSource& source = sources[i];
    const FieldPath path = list_path.Index(i);
    const auto validate_name = [&](const auto& reference, const FieldPath& source_path) {
      const std::string& name = reference.local_object_reference().name();
      if (ValidatePresent(name, source_path.Child("name"), errors)) {
        ValidatePrefix(name, CheckDnsSubdomain, source_path.Child("name"), errors);
      }
    };
    ValidateText(source.prefix(), CheckVariableName, path.Child("prefix"), errors);
    if (source.has_config_map_ref()) {
      validate_name(source.config_map_ref(), path.Child("configMapRef"));
    }
    if (source.has_secret_ref()) validate_name(source.secret_ref(), path.Child("secretRef"));
    if (source.has_config_map_ref() == source.has_secret_ref()) {
      errors.Invalid(list_path, "each entry needs exactly one of configMapRef and secretRef");
    }
  }
}

}  // namespace

void ValidateEnvironment(const v1::Container& container, const FieldPath& path,
                         FieldErrors& errors) {
  const FieldPath env = path.Child("env");
  for (int i = 0; i < container.env_size(); ++i) {
    const v1::EnvVar& variable = container.env(i);
    ValidateRequiredText(variable.name(), CheckVariableName, env.Index(i).Child("name"), errors);
    if (variable.has_value_from()) {
      ValidateValueFrom(variable, env.Index(i).Child("valueFrom"), errors);
    }
  }
  ValidateEnvFrom(container.env_from(), path.Child("envFrom"), errors);
}

void ValidateFieldReference(const v1::ObjectFieldSelector& reference, ShownIn place,
                            const FieldPath& path, FieldErrors& errors) {
  const Choices in_variables = {"metadata.name",
                                "metadata.namespace",
                                "metadata.uid",
                                "spec.nodeName",
                                "spec.serviceAccountName",
                                "status.hostIP",
                                "status.hostIPs",
                                "status.podIP",
                                "status.podIPs"};
  const Choices in_files = {"metadata.annotations", "metadata.labels", "metadata.name",
                            "metadata.namespace", "metadata.uid"};
  const Choices supported = place == ShownIn::kVariable ? in_variables : in_files;
  const FieldPath field_path = path.Child("fieldPath");
  absl::string_view field = reference.field_path();
  if (field == "spec.host") field = "spec.nodeName";  // The field's older name.

  if (!ValidatePresent(field, field_path, errors)) return;
  if (reference.api_version() != "v1") {
    errors.Invalid(field_path, field, "the apiVersion beside it must be v1");
  } else if (const auto label = SubscriptOf("metadata.labels", field)) {
    ValidateText(*label, CheckLabelKey, path, errors);
  } else if (const auto annotation = SubscriptOf("metadata.annotations", field)) {
    ValidateText(*annotation, CheckAnnotationKey, path, errors);
  } else if (IsOneOf(field, in_variables) || IsOneOf(field, in_files) ||
             IsOneOf(field, {"spec.restartPolicy", "spec.schedulerName", "status.phase"})) {
    ValidateChoice(field, supported, field_path, errors);
  } else {
    errors.Invalid(field_path, field,
                   absl::StrCat("must be metadata.labels['KEY'], metadata.annotations['KEY'], ",
                                absl::StrJoin(supported, ", ")));
  }
}

void ValidateResourceReference(const v1::ResourceFieldSelector& reference, ShownIn place,
                               const FieldPath& path, FieldErrors& errors) {
  const std::string& resource = reference.resource();
  const bool huge_pages = absl::StartsWith(resource, "limits.hugepages-") ||
                          absl::StartsWith(resource, "requests.hugepages-");
  const Choices supported = {"limits.cpu",   "limits.ephemeral-storage",   "limits.memory",
                             "requests.cpu", "requests.ephemeral-storage", "requests.memory"};
  if (place == ShownIn::kFile && reference.container_name().empty()) {
    errors.Required(path.Child("containerName"));
  } else if (!huge_pages) {
    ValidateRequiredChoice(resource, supported, path.Child("resource"), errors);
  }

  if (!reference.has_divisor()) return;
  const FieldPath divisor_path = path.Child("divisor");
  const std::optional<Quantity> divisor =
      ValidateQuantity(reference.divisor(), divisor_path, errors);
  const bool is_known_resource = huge_pages || IsOneOf(resource, supported);
  if (!divisor || divisor->sign() == 0 || !is_known_resource) return;
  const Choices for_cpu = {"1m", "1"};
  const Choices for_bytes = {"1",   "1k",  "1M",  "1G",  "1T",  "1P", "1E",
                             "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"};
  const Choices units = absl::EndsWith(resource, ".cpu") ? for_cpu : for_bytes;
  if (!IsOneOf(reference.divisor().value(), units)) {
    errors.Invalid(divisor_path, reference.divisor().value(),
                   absl::StrCat("must be one of ", absl::StrJoin(units, ", ")));
  }
}

}  // namespace pinnace
