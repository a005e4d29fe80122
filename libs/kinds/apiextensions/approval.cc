#include "libs/kinds/apiextensions/approval.h"

#include <optional>
#include <string>

#include <absl/strings/match.h>

#include "libs/kinds/apiextensions/url_parts.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;

bool IsProtectedGroup(const std::string& group) {
  const std::string dotted = "." + group;
  return absl::EndsWith(dotted, ".k8s.io") || absl::EndsWith(dotted, ".kubernetes.io");
}

}  // namespace

absl::string_view ApprovalAnnotationOf(const CustomResourceDefinition& definition) {
  const auto& annotations = definition.metadata().annotations();
  const auto found = annotations.find(kApprovalAnnotation);
  return found == annotations.end() ? absl::string_view() : found->second;
}

Approval ApprovalOf(const CustomResourceDefinition& definition) {
  if (!IsProtectedGroup(definition.spec().group())) return Approval::kNotNeeded;
  const absl::string_view annotation = ApprovalAnnotationOf(definition);
  if (annotation.empty()) return Approval::kMissing;
  if (absl::StartsWith(annotation, "unapproved")) return Approval::kBypassed;
  const std::optional<UrlParts> url = UrlParts::Split(annotation);
  const bool is_link = url && !url->scheme.empty() && !url->host.empty();
  return is_link ? Approval::kApproved : Approval::kInvalid;
}

void ValidateApproval(const CustomResourceDefinition& definition, FieldErrors& errors) {
  const FieldPath annotations("metadata.annotations");
  const FieldPath path = annotations.Key(kApprovalAnnotation);
  const Approval approval = ApprovalOf(definition);
  if (approval == Approval::kMissing) errors.Required(path, kApprovalAdvice);
  if (approval == Approval::kInvalid) {
    errors.Invalid(path, ApprovalAnnotationOf(definition), kApprovalAdvice);
  }
}

}  // namespace pinnace
