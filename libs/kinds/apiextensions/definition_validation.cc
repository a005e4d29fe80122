#include "libs/kinds/apiextensions/definition_validation.h"

#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/checks/checks.h"
#include "libs/kinds/apiextensions/approval.h"
#include "libs/kinds/apiextensions/conditions.h"
#include "libs/kinds/apiextensions/version_validation.h"
#include "libs/kinds/apiextensions/webhook_client_config.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::CustomResourceDefinitionNames;
using apiextensions::v1::CustomResourceDefinitionSpec;

// Kubernetes names the fields of spec.conversion.webhook as an older form of the definition did.
constexpr char kClientConfigPath[] = "spec.conversion.webhookClientConfig";
constexpr char kReviewVersionsPath[] = "spec.conversion.conversionReviewVersions";

void ValidateNameIsPluralDotGroup(const CustomResourceDefinition& definition, FieldErrors& errors) {
  const CustomResourceDefinitionSpec& spec = definition.spec();
  const std::string wanted = absl::StrCat(spec.names().plural(), ".", spec.group());
  const auto validate = [&](const std::string& name, const FieldPath& path) {
    if (name.empty() || name == wanted) return;
    errors.Invalid(path, name, R"(must be spec.names.plural+"."+spec.group)");
  };
  validate(definition.metadata().generate_name(), FieldPath("metadata.generateName"));
  validate(definition.metadata().name(), FieldPath("metadata.name"));
}

absl::string_view CheckDefinedGroup(absl::string_view group) {
  if (const absl::string_view problem = CheckDnsSubdomain(group); !problem.empty()) return problem;
  return absl::StrContains(group, '.') ? "" : "should be a domain with at least one dot";
}

absl::string_view CheckKindName(absl::string_view kind) {
  if (CheckDns1035Label(absl::AsciiStrToLower(kind)).empty()) return {};
  return "may have mixed case, but must otherwise be a DNS-1035 label: at most 63 letters, digits "
         "or '-', starting with a letter and not ending with '-'";
}

// Validates the names that are set.
void ValidateDefinedNames(const CustomResourceDefinitionNames& names, const FieldPath& path,
                          FieldErrors& errors) {
  const auto validate = [&](const std::string& name, TextCheck check, absl::string_view field) {
    if (!name.empty()) ValidateText(name, check, path.Child(field), errors);
  };
  validate(names.plural(), CheckDns1035Label, "plural");
  validate(names.singular(), CheckDns1035Label, "singular");
  validate(names.kind(), CheckKindName, "kind");
  validate(names.list_kind(), CheckKindName, "listKind");
  for (int i = 0; i < names.short_names_size(); ++i) {
    ValidateText(names.short_names(i), CheckDns1035Label, path.Child("shortNames").Index(i),
                 errors);
  }
  if (!names.kind().empty() && names.kind() == names.list_kind()) {
    errors.Invalid(path.Child("listKind"), names.list_kind(),
                   "kind and listKind may not be the same");
  }
  for (int i = 0; i < names.categories_size(); ++i) {
    ValidateText(names.categories(i), CheckDns1035Label, path.Child("categories").Index(i), errors);
  }
}

void ValidateRequestedNames(const CustomResourceDefinitionNames& names, FieldErrors& errors) {
  const FieldPath path("spec.names");
  ValidatePresent(names.plural(), path.Child("plural"), errors);
  ValidatePresent(names.singular(), path.Child("singular"), errors);
  ValidatePresent(names.kind(), path.Child("kind"), errors);
  ValidatePresent(names.list_kind(), path.Child("listKind"), errors);
  ValidateDefinedNames(names, path, errors);
}

void ValidateReviewVersions(const Repeated<std::string>& versions, FieldErrors& errors) {
  const FieldPath path(kReviewVersionsPath);
  if (versions.empty()) {
    errors.Required(path);
    return;
  }
  NameSet seen;
  for (int i = 0; i < versions.size(); ++i) {
    if (seen.insert(versions[i]).second) {
      ValidateText(versions[i], CheckDns1035Label, path.Index(i), errors);
    } else {
      errors.Invalid(path.Index(i), versions[i], "duplicate version");
    }
  }
  if (!seen.contains("v1") && !seen.contains("v1beta1")) {
    errors.Invalid(path, "must include at least one of v1, v1beta1");
  }
}

void ValidateConversion(const CustomResourceDefinitionSpec& spec, FieldErrors& errors) {
  const std::string& strategy = spec.conversion().strategy();
  const apiextensions::v1::WebhookConversion& webhook = spec.conversion().webhook();
  const FieldPath strategy_path("spec.conversion.strategy");
  const FieldPath config_path(kClientConfigPath);
  if (spec.preserve_unknown_fields() && strategy != "None") {
    errors.Invalid(strategy_path, strategy, "must be None if spec.preserveUnknownFields is true");
  }
  ValidateRequiredChoice(strategy, {"None", "Webhook"}, strategy_path, errors);

  if (strategy != "Webhook") {
    constexpr char kOnlyForWebhook[] = "should not be set when strategy is not set to Webhook";
    if (webhook.has_client_config()) errors.Forbidden(config_path, kOnlyForWebhook);
    if (!webhook.conversion_review_versions().empty()) {
      errors.Forbidden(FieldPath(kReviewVersionsPath), kOnlyForWebhook);
    }
    return;
  }
  if (webhook.has_client_config()) {
    ValidateWebhookClientConfig(webhook.client_config(), config_path, errors);
  } else {
    errors.Required(config_path, "required when strategy is set to Webhook");
  }
  ValidateReviewVersions(webhook.conversion_review_versions(), errors);
}

void ValidateStoredVersions(const CustomResourceDefinition& definition, FieldErrors& errors) {
  const FieldPath path("status.storedVersions");
  const Repeated<std::string>& stored = definition.status().stored_versions();
  if (stored.empty()) {
    errors.Invalid(path, "must have at least one stored version");
    return;
  }
  const NameSet stored_names(stored.begin(), stored.end());
  NameSet defined_names;
  for (const auto& version : definition.spec().versions()) {
    defined_names.insert(version.name());
    if (version.storage() && !stored_names.contains(version.name())) {
      errors.Invalid(path, "must have the storage version " + version.name());
    }
  }
  for (int i = 0; i < stored.size(); ++i) {
    if (defined_names.contains(stored[i])) continue;
    errors.Invalid(path.Index(i), stored[i],
                   "missing from spec.versions; objects may still be stored in this version, so "
                   "rewrite them and remove it from status.storedVersions first");
  }
}

const std::string& CaBundleOf(const CustomResourceDefinition& definition) {
  return definition.spec().conversion().webhook().client_config().ca_bundle();
}

}  // namespace

void ValidateDefinition(const CustomResourceDefinition& definition, FieldErrors& errors) {
  const CustomResourceDefinitionSpec& spec = definition.spec();
  const bool is_new = IsBeingCreated(definition.metadata());
  ValidateMetadata(definition.metadata(), Scope::kCluster, CheckDnsSubdomain, errors,
                   FinalizerDomain::kOptional);
  if (is_new) ValidateNameIsPluralDotGroup(definition, errors);

  ValidateRequiredText(spec.group(), CheckDefinedGroup, FieldPath("spec.group"), errors);
  ValidateRequiredChoice(spec.scope(), {"Cluster", "Namespaced"}, FieldPath("spec.scope"), errors);
  ValidateVersions(spec, errors);
  ValidateRequestedNames(spec.names(), errors);
  if (is_new) ValidateVersionSchemas(spec, /*old=*/nullptr, errors);
  ValidateConversion(spec, errors);

  ValidateDefinitionStatus(definition.status(), errors);
  ValidateStoredVersions(definition, errors);
  ValidateApproval(definition, errors);
  if (spec.preserve_unknown_fields()) {
    errors.InvalidLiteral(FieldPath("spec.preserveUnknownFields"), "true",
                          "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in "
                          "spec.versions[*].schema instead");
  }
}

void ValidateDefinitionUpdate(const CustomResourceDefinition& definition,
                              const CustomResourceDefinition& old, FieldErrors& errors) {
  const CustomResourceDefinitionSpec& spec = definition.spec();
  const CustomResourceDefinitionSpec& old_spec = old.spec();
  ValidateVersionSchemas(spec, &old_spec, errors);
  ValidateUnchanged(spec.group() == old_spec.group(), FieldPath("spec.group"), errors);
  ValidateUnchanged(spec.names().plural() == old_spec.names().plural(),
                    FieldPath("spec.names.plural"), errors);
  if (!IsEstablished(old)) return;

  // Objects of the kind may exist, and may need the webhook to be read.
  ValidateUnchanged(spec.scope() == old_spec.scope(), FieldPath("spec.scope"), errors);
  ValidateUnchanged(spec.names().kind() == old_spec.names().kind(), FieldPath("spec.names.kind"),
                    errors);
  if (!IsReadableCaBundle(CaBundleOf(definition)) && IsReadableCaBundle(CaBundleOf(old))) {
    errors.Invalid(FieldPath(kClientConfigPath).Child("caBundle"),
                   "unable to load root certificates: must hold a certificate in PEM");
  }
}

void ValidateDefinitionStatus(const apiextensions::v1::CustomResourceDefinitionStatus& status,
                              FieldErrors& errors) {
  ValidateDefinedNames(status.accepted_names(), FieldPath("status.acceptedNames"), errors);
  ValidateTransitionTimes(status.conditions(), FieldPath("status.conditions"), errors);
}

}  // namespace pinnace
