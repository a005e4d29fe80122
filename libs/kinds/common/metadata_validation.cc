#include "libs/kinds/common/metadata_validation.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

void ValidateSelectorRequirement(const v1::LabelSelectorRequirement& requirement,
                                 const FieldPath& path, FieldErrors& errors) {
  const FieldPath values = path.Child("values");
  const std::string& op = requirement.operator_();
  if (IsOneOf(op, {"In", "NotIn"})) {
    if (requirement.values().empty()) errors.Required(values, "In and NotIn need a value");
  } else if (IsOneOf(op, {"Exists", "DoesNotExist"})) {
    if (!requirement.values().empty()) {
      errors.Forbidden(values, "Exists and DoesNotExist take no values; use In or NotIn");
    }
  } else {
    errors.Invalid(path.Child("operator"), op, "must be In, NotIn, Exists or DoesNotExist");
  }
  ValidateText(requirement.key(), CheckLabelKey, path.Child("key"), errors);
  for (int i = 0; i < requirement.values_size(); ++i) {
    ValidateText(requirement.values(i), CheckLabelValue, values.Index(i), errors);
  }
}

}  // namespace

void ValidateMetadata(const v1::ObjectMeta& metadata, Scope scope, TextCheck check_name,
                      FieldErrors& errors, FinalizerDomain domain) {
  const FieldPath path("metadata");
  if (!metadata.generate_name().empty()) {
    ValidatePrefix(metadata.generate_name(), check_name, path.Child("generateName"), errors);
  }
  if (metadata.name().empty()) {
    errors.Required(path.Child("name"), "give a name or a generateName");
  } else {
    ValidateText(metadata.name(), check_name, path.Child("name"), errors);
  }
  if (scope == Scope::kNamespace) {
    ValidateRequiredText(metadata.namespace_(), CheckDnsLabel, path.Child("namespace"), errors);
  } else if (!metadata.namespace_().empty()) {
    errors.Forbidden(path.Child("namespace"), "objects of this kind are in no namespace");
  }
  ValidateMetadataContent(metadata, domain, path, errors);
}

void ValidateMetadataUpdate(const v1::ObjectMeta& metadata, const v1::ObjectMeta& old,
                            FieldErrors& errors) {
  const FieldPath path("metadata");
  if (old.has_deletion_timestamp()) {
    const NameSet before(old.finalizers().begin(), old.finalizers().end());
    const auto is_added = [&](const std::string& name) { return !before.contains(name); };
    if (absl::c_any_of(metadata.finalizers(), is_added)) {
      errors.Forbidden(path.Child("finalizers"),
                       "the object is being deleted, so finalizers can only be removed");
    }
  }
  ValidateUnchanged(metadata.name() == old.name(), path.Child("name"), errors);
  ValidateUnchanged(metadata.namespace_() == old.namespace_(), path.Child("namespace"), errors);
  ValidateUnchanged(metadata.uid().empty() || metadata.uid() == old.uid(), path.Child("uid"),
                    errors);
  if (metadata.has_deletion_timestamp() && !old.has_deletion_timestamp()) {
    errors.Invalid(path.Child("deletionTimestamp"), "field is immutable; only a delete sets it");
  }
  const bool same_grace =
      old.has_deletion_grace_period_seconds() &&
      metadata.deletion_grace_period_seconds() == old.deletion_grace_period_seconds();
  if (metadata.has_deletion_grace_period_seconds() && !same_grace) {
    errors.Invalid(path.Child("deletionGracePeriodSeconds"),
                   metadata.deletion_grace_period_seconds(),
                   "field is immutable; only a delete sets it");
  }
}

void ValidateLabelSelector(const v1::LabelSelector& selector, const FieldPath& path,
                           FieldErrors& errors) {
  ValidateLabels(selector.match_labels(), path.Child("matchLabels"), errors);
  for (int i = 0; i < selector.match_expressions_size(); ++i) {
    ValidateSelectorRequirement(selector.match_expressions(i),
                                path.Child("matchExpressions").Index(i), errors);
  }
}

void WarnIfNameIsNotDnsLabel(const v1::ObjectMeta& metadata, std::vector<std::string>& warnings) {
  if (!IsBeingCreated(metadata)) return;
  if (const absl::string_view problem = CheckDnsLabel(metadata.name()); !problem.empty()) {
    warnings.push_back(absl::StrCat(
        "metadata.name: pods take their host name from it, so a DNS label is safer: ", problem));
  }
}

}  // namespace pinnace
