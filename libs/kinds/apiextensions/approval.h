#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// A definition in a group under k8s.io or kubernetes.io must say where its API was approved, or
// that it was not:
//
//   api-approved.kubernetes.io: https://github.com/kubernetes-sigs/gateway-api/pull/1
//   api-approved.kubernetes.io: unapproved, an experiment
namespace pinnace {

inline constexpr char kApprovalAnnotation[] = "api-approved.kubernetes.io";
inline constexpr char kApprovalAdvice[] =
    "protected groups must have approval annotation \"api-approved.kubernetes.io\", with a URL or "
    "a reason that starts with \"unapproved\"";

enum class Approval { kNotNeeded, kApproved, kBypassed, kMissing, kInvalid };

Approval ApprovalOf(const apiextensions::v1::CustomResourceDefinition& definition);

// Returns the annotation's value, which is empty if there is none.
absl::string_view ApprovalAnnotationOf(
    const apiextensions::v1::CustomResourceDefinition& definition);

void ValidateApproval(const apiextensions::v1::CustomResourceDefinition& definition,
                      FieldErrors& errors);

}  // namespace pinnace
