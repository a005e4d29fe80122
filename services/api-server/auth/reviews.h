#pragma once

#include <absl/status/status.h>

#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"
#include "pinnace/v1/review.pb.h"
#include "pinnace/v1/rules_review.pb.h"

// A caller's questions about itself, answered from the built-in roles. Each function fills in the
// review's status, or fails with an API error if the question is incomplete.
namespace pinnace::api_server {

// Answers `kubectl auth whoami`.
absl::Status AnswerReview(const Identity& caller, const Catalog& catalog,
                          v1::SelfSubjectReview& review);
// Answers `kubectl auth can-i VERB RESOURCE`.
absl::Status AnswerReview(const Identity& caller, const Catalog& catalog,
                          v1::SelfSubjectAccessReview& review);
// Answers `kubectl auth can-i --list`.
absl::Status AnswerReview(const Identity& caller, const Catalog& catalog,
                          v1::SelfSubjectRulesReview& review);

}  // namespace pinnace::api_server
