#include "libs/kinds/core/pod_validation.h"

#include <cstdint>
#include <limits>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/core/containers.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr size_t kMaxDomainBytes = 253;
// The limits of resolv.conf.
constexpr int kMaxNameservers = 3;
constexpr int kMaxSearchDomains = 32;
constexpr size_t kMaxSearchListBytes = 2048;

// Accepts a subdomain that may end with a dot, and whose labels may hold or start with an
// underscore.
absl::string_view CheckSearchDomain(absl::string_view domain) {
  if (domain == ".") return {};
  domain = absl::StripSuffix(domain, ".");
  if (domain.size() > kMaxDomainBytes) return CheckDnsSubdomain(domain);
  for (absl::string_view label : absl::StrSplit(domain, '.')) {
    const absl::string_view problem =
        CheckDnsSubdomain(absl::StrReplaceAll(absl::StripPrefix(label, "_"), {{"_", "-"}}));
    if (!problem.empty()) return problem;
  }
  return {};
}

void ValidateDnsConfig(const v1::PodDNSConfig& config, const FieldPath& path, FieldErrors& errors) {
  const FieldPath nameservers = path.Child("nameservers");
  if (config.nameservers_size() > kMaxNameservers) {
    errors.Invalid(nameservers, "at most 3 are allowed");
  }
  for (int i = 0; i < config.nameservers_size(); ++i) {
    ValidateText(config.nameservers(i), CheckIp, nameservers.Index(i), errors);
  }
  const FieldPath searches = path.Child("searches");
  if (config.searches_size() > kMaxSearchDomains) {
    errors.Invalid(searches, "at most 32 are allowed");
  }
  size_t length = 0;
  for (int i = 0; i < config.searches_size(); ++i) {
    length += config.searches(i).size() + (i > 0 ? 1 : 0);
    ValidateText(config.searches(i), CheckSearchDomain, searches.Index(i), errors);
  }
  if (length > kMaxSearchListBytes) {
    errors.Invalid(searches, "with spaces between them, they may take at most 2048 characters");
  }
  for (int i = 0; i < config.options_size(); ++i) {
    if (config.options(i).name().empty()) {
      errors.Required(path.Child("options").Index(i), "an option needs a name");
    }
  }
}

void ValidateNetworkNames(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  ValidateRequiredChoice(spec.dns_policy(),
                         {"ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"},
                         path.Child("dnsPolicy"), errors);
  const FieldPath config = path.Child("dnsConfig");
  if (spec.dns_policy() == "None" && spec.dns_config().nameservers().empty()) {
    errors.Required(spec.has_dns_config() ? config.Child("nameservers") : config,
                    "dnsPolicy None needs at least one nameserver in dnsConfig");
  } else if (spec.has_dns_config()) {
    ValidateDnsConfig(spec.dns_config(), config, errors);
  }
  if (!spec.hostname().empty()) {
    ValidateText(spec.hostname(), CheckDnsLabel, path.Child("hostname"), errors);
  }
  if (!spec.subdomain().empty()) {
    ValidateText(spec.subdomain(), CheckDnsLabel, path.Child("subdomain"), errors);
  }
  const FieldPath aliases = path.Child("hostAliases");
  for (int i = 0; i < spec.host_aliases_size(); ++i) {
    const v1::HostAlias& alias = spec.host_aliases(i);
    ValidateText(alias.ip(), CheckIp, aliases.Index(i).Child("ip"), errors);
    for (int j = 0; j < alias.hostnames_size(); ++j) {
      ValidateText(alias.hostnames(j), CheckDnsSubdomain,
                   aliases.Index(i).Child("hostnames").Index(j), errors);
    }
  }
}

// Validates spec.resourceClaims, and returns their names.
NameSet ValidateResourceClaims(const Repeated<v1::PodResourceClaim>& claims,
                               const FieldPath& list_path, FieldErrors& errors) {
  NameSet names;
  for (int i = 0; i < claims.size(); ++i) {
    const v1::PodResourceClaim& claim = claims[i];
    const FieldPath path = list_path.Index(i);
    if (ValidatePresent(claim.name(), path.Child("name"), errors) &&
        ValidateUnique(claim.name(), names, path.Child("name"), errors)) {
      ValidateText(claim.name(), CheckDnsLabel, path.Child("name"), errors);
    }
    if (claim.has_resource_claim_name() == claim.has_resource_claim_template_name()) {
      errors.Invalid(path, claim.name(),
                     "needs exactly one of resourceClaimName and resourceClaimTemplateName");
    }
    if (claim.has_resource_claim_name()) {
      ValidateText(claim.resource_claim_name(), CheckDnsSubdomain, path.Child("resourceClaimName"),
                   errors);
    }
    if (claim.has_resource_claim_template_name()) {
      ValidateText(claim.resource_claim_template_name(), CheckDnsSubdomain,
                   path.Child("resourceClaimTemplateName"), errors);
    }
  }
  return names;
}

// Validates the fields that name other objects.
void ValidateReferences(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  const auto validate = [&](const std::string& name, absl::string_view field) {
    ValidateText(name, CheckDnsSubdomain, path.Child(field), errors);
  };
  if (!spec.service_account_name().empty()) {
    validate(spec.service_account_name(), "serviceAccountName");
  }
  if (!spec.node_name().empty()) validate(spec.node_name(), "nodeName");
  if (!spec.priority_class_name().empty()) {
    validate(spec.priority_class_name(), "priorityClassName");
  }
  if (spec.has_runtime_class_name()) validate(spec.runtime_class_name(), "runtimeClassName");
}

void ValidateHostNetworkPorts(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  if (!spec.host_network()) return;
  for (int i = 0; i < spec.containers_size(); ++i) {
    for (int j = 0; j < spec.containers(i).ports_size(); ++j) {
      const v1::ContainerPort& port = spec.containers(i).ports(j);
      if (port.host_port() == 0 || port.host_port() == port.container_port()) continue;
      errors.Invalid(path.Child("containers").Index(i).Child("ports").Index(j).Child("hostPort"),
                     port.host_port(), "with hostNetwork, leave it out or make it containerPort");
    }
  }
}

void ValidatePodSpec(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  const PodSpecContext pod{
      .spec = spec,
      .volumes = ValidateVolumes(spec.volumes(), path.Child("volumes"), errors),
      .claims =
          ValidateResourceClaims(spec.resource_claims(), path.Child("resourceClaims"), errors),
  };
  ValidateContainers(pod, path, errors);
  if (!spec.ephemeral_containers().empty()) {
    errors.Forbidden(path.Child("ephemeralContainers"),
                     "these cannot be set in a manifest; use containers or initContainers");
  }
  ValidatePodResources(spec, path, errors);
  ValidateRequiredChoice(spec.restart_policy(), {"Always", "OnFailure", "Never"},
                         path.Child("restartPolicy"), errors);
  ValidateNetworkNames(spec, path, errors);
  ValidateHostNetworkPorts(spec, path, errors);
  ValidatePodSecurity(spec, path, errors);
  ValidatePlacement(spec, path, errors);
  ValidateReferences(spec, path, errors);
  for (int i = 0; i < spec.readiness_gates_size(); ++i) {
    ValidateText(spec.readiness_gates(i).condition_type(), CheckLabelKey,
                 path.Child("readinessGates").Index(i).Child("conditionType"), errors);
  }
  if (spec.has_active_deadline_seconds()) {
    ValidateRange(spec.active_deadline_seconds(), 1, std::numeric_limits<int32_t>::max(),
                  path.Child("activeDeadlineSeconds"), errors);
  }
  if (spec.has_preemption_policy()) {
    ValidateRequiredChoice(spec.preemption_policy(), {"PreemptLowerPriority", "Never"},
                           path.Child("preemptionPolicy"), errors);
  }
}

absl::string_view CheckDeletionCost(absl::string_view text) {
  int32_t cost = 0;
  const bool padded = text.size() > 1 && text.front() == '0';
  if (!padded && absl::c_all_of(absl::StripPrefix(text, "-"), absl::ascii_isdigit) &&
      absl::SimpleAtoi(text, &cost)) {
    return {};
  }
  return "must be a whole number of at most 32 bits, with no plus sign or leading zero";
}

absl::string_view CheckSeccompAnnotation(absl::string_view profile) {
  if (IsOneOf(profile, {"runtime/default", "docker/default", "unconfined"})) return {};
  if (absl::ConsumePrefix(&profile, "localhost/")) return CheckDescendingPath(profile);
  return "must be runtime/default, unconfined or localhost/PATH";
}

absl::string_view CheckAppArmorAnnotation(absl::string_view profile) {
  if (IsOneOf(profile, {"", "runtime/default", "unconfined"})) return {};
  if (absl::StartsWith(profile, "localhost/")) return {};
  return "must be runtime/default, unconfined or localhost/NAME";
}

// Validates the annotations that have a meaning on a pod.
void ValidatePodAnnotations(const StringMap& annotations, const v1::PodSpec& spec,
                            const FieldPath& path, FieldErrors& errors) {
  NameSet containers;  // Filled when first needed.
  for (const auto* annotation : SortedEntries(annotations)) {
    const auto& [key, value] = *annotation;

    if (key == kDeletionCostAnnotation) {
      ValidateText(value, CheckDeletionCost, path.Key(key), errors);
    } else if (key == "kubernetes.io/config.mirror" && spec.node_name().empty()) {
      errors.Invalid(path.Key(key), value, "a mirror pod needs spec.nodeName");
    } else if (key == "seccomp.security.alpha.kubernetes.io/pod" ||
               absl::StartsWith(key, kSeccompAnnotationPrefix)) {
      ValidateText(value, CheckSeccompAnnotation, path.Child(key), errors);
    } else if (absl::StartsWith(key, kAppArmorAnnotationPrefix)) {
      const absl::string_view container = absl::StripPrefix(key, kAppArmorAnnotationPrefix);
      if (containers.empty()) {
        for (const v1::Container& init : spec.init_containers()) containers.insert(init.name());
        for (const v1::Container& app : spec.containers()) containers.insert(app.name());
      }
      if (!containers.contains(container)) {
        errors.Invalid(path.Key(key), container, "the pod has no container of this name");
      }
      ValidateText(value, CheckAppArmorAnnotation, path.Key(key), errors);
    }
  }
}

// Applies the rules that hold for a pod but not for a template.
void ValidatePodOnlyRules(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  VisitContainers(spec, path, [&](const v1::Container& container, const FieldPath& container_path) {
    if (absl::StripAsciiWhitespace(container.image()).size() != container.image().size()) {
      errors.Invalid(container_path.Child("image"), container.image(),
                     "remove the spaces around it");
    }
  });
  if (!spec.node_name().empty() && !spec.scheduling_gates().empty()) {
    errors.Forbidden(path.Child("nodeName"), "a pod with schedulingGates cannot have a node yet");
  }
  if (!spec.service_account_name().empty()) return;
  for (int i = 0; i < spec.volumes_size(); ++i) {
    const auto& sources = spec.volumes(i).volume_source().projected().sources();
    for (int j = 0; j < sources.size(); ++j) {
      if (!sources[j].has_service_account_token()) continue;
      errors.Forbidden(path.Child("volumes")
                           .Index(i)
                           .Child("projected")
                           .Child("sources")
                           .Index(j)
                           .Child("serviceAccountToken"),
                       "a token needs spec.serviceAccountName");
    }
  }
}

}  // namespace

void ValidatePod(const v1::Pod& pod, FieldErrors& errors) {
  const FieldPath spec("spec");
  ValidateMetadata(pod.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
  ValidatePodAnnotations(pod.metadata().annotations(), pod.spec(),
                         FieldPath("metadata.annotations"), errors);
  ValidatePodSpec(pod.spec(), spec, errors);
  ValidatePodOnlyRules(pod.spec(), spec, errors);
}

void ValidatePodTemplate(const v1::PodTemplateSpec& pod_template, const FieldPath& path,
                         FieldErrors& errors) {
  const v1::ObjectMeta& metadata = pod_template.metadata();
  ValidateLabels(metadata.labels(), path.Child("labels"), errors);
  ValidateAnnotations(metadata.annotations(), path.Child("annotations"), errors);
  ValidatePodAnnotations(metadata.annotations(), pod_template.spec(), path.Child("annotations"),
                         errors);
  ValidateMetadataTimes(metadata, path.Child("metadata"), errors);
  ValidatePodSpec(pod_template.spec(), path.Child("spec"), errors);
}

}  // namespace pinnace
