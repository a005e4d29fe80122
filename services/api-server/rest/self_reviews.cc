#include <string>
#include <vector>

#include "services/api-server/auth/reviews.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/body.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

template <typename Review>
absl::Status ServeReviewOfType(Call& call) {
  const absl::StatusOr<Write> options =
      ReadWriteOptions({.verb = Route::Verb::kCreate}, call.request);
  if (!options.ok()) return options.status();
  Review review;
  absl::Status status = DecodeBody(call.request, options->field_validation, review, call.warnings);
  if (!status.ok()) return status;
  status = AnswerReview(call.request.caller, *call.registry.catalog(), review);
  if (!status.ok()) return status;
  call.ReplyWithMessage(201, review);
  return absl::OkStatus();
}

struct ReviewResource {
  const char* group;
  const char* plural;
  absl::Status (*serve)(Call&);
};

constexpr ReviewResource kReviewResources[] = {
    {"authentication.k8s.io", "selfsubjectreviews", ServeReviewOfType<v1::SelfSubjectReview>},
    {"authorization.k8s.io", "selfsubjectaccessreviews",
     ServeReviewOfType<v1::SelfSubjectAccessReview>},
    {"authorization.k8s.io", "selfsubjectrulesreviews",
     ServeReviewOfType<v1::SelfSubjectRulesReview>},
};

// Returns the review at /apis/GROUP/v1/PLURAL, or null if `path` is any other.
const ReviewResource* FindReview(const std::vector<std::string>& path) {
  if (path.size() != 4 || path[0] != "apis" || path[2] != "v1") return nullptr;
  for (const ReviewResource& review : kReviewResources) {
    if (path[1] == review.group && path[3] == review.plural) return &review;
  }
  return nullptr;
}

}  // namespace

bool IsReviewPath(const std::vector<std::string>& path) { return FindReview(path) != nullptr; }

absl::Status ServeReview(const CallPtr& call) {
  if (call->request.method != "POST") {
    return HttpError(405, "the server does not allow this method on the requested resource");
  }
  const absl::StatusOr<Format> format = NegotiateFormat(call->request, ReplyShape::kObject);
  if (!format.ok()) return format.status();
  call->format.syntax = format->syntax;
  return FindReview(call->request.path)->serve(*call);
}

}  // namespace pinnace::api_server::rest
