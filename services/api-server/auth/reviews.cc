#include "services/api-server/discovery/reviews.h"

#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/object/kind.h"
#include "services/api-server/registry/roles.h"

namespace pinnace::api_server {
namespace {

// Open to whoever has credentials, whatever the role.
constexpr const char* kOpenPaths[] = {"/",      "/api",       "/api/*",  "/apis",    "/apis/*",
                                      "/livez", "/openapi/*", "/readyz", "/healthz", "/version"};
constexpr struct {
  const char* group;
  const char* resource;
} kOpenReviews[] = {
    {"authentication.k8s.io", "selfsubjectreviews"},
    {"authorization.k8s.io", "selfsubjectaccessreviews"},
    {"authorization.k8s.io", "selfsubjectrulesreviews"},
};

bool IsUnlimited(const std::vector<Permission>& permissions) {
  return absl::c_any_of(permissions, [](const Permission& each) { return each.kind == nullptr; });
}

bool IsOpen(const v1::NonResourceAttributes& asked) {
  return asked.verb() == "get" && absl::c_any_of(kOpenPaths, [&](absl::string_view path) {
           return absl::ConsumeSuffix(&path, "*") ? absl::StartsWith(asked.path(), path)
                                                  : asked.path() == path;
         });
}

bool IsOpen(const v1::ResourceAttributes& asked) {
  return asked.verb() == "create" && absl::c_any_of(kOpenReviews, [&](const auto& review) {
           return asked.group() == review.group && asked.resource() == review.resource;
         });
}

bool Permits(const Permission& permission, const v1::ResourceAttributes& asked) {
  // Posting to bindings is the older way to say pods/binding.
  const bool same_resource = asked.resource() == "bindings"
                                 ? permission.subresource == "binding"
                                 : asked.resource() == permission.kind->plural &&
                                       asked.subresource() == permission.subresource;
  return same_resource && asked.group() == permission.kind->group &&
         absl::c_linear_search(permission.verbs, asked.verb()) &&
         (permission.ns.empty() || asked.namespace_() == permission.ns) &&
         !(permission.needs_name && asked.name().empty()) &&
         (permission.names.empty() || absl::c_linear_search(permission.names, asked.name()));
}

absl::Status CheckOneQuestion(const v1::SelfSubjectAccessReviewSpec& spec) {
  if (spec.has_resource_attributes() != spec.has_non_resource_attributes()) return absl::OkStatus();
  const FieldPath path("spec");
  FieldErrors errors;
  errors.Invalid(
      path.Child(spec.has_resource_attributes() ? "nonResourceAttributes" : "resourceAttributes"),
      "give either resourceAttributes or nonResourceAttributes");
  return InvalidError({.name = "SelfSubjectAccessReview", .group = "authorization.k8s.io"}, "",
                      errors);
}

void AddRule(const Permission& permission, v1::SubjectRulesReviewStatus& status) {
  v1::ResourceRule& rule = *status.add_resource_rules();
  rule.mutable_verbs()->Add(permission.verbs.begin(), permission.verbs.end());
  rule.mutable_resource_names()->Add(permission.names.begin(), permission.names.end());
  if (permission.kind == nullptr) {
    rule.add_api_groups("*");
    rule.add_resources("*");
    return;
  }
  rule.add_api_groups(std::string(permission.kind->group));
  rule.add_resources(absl::StrCat(
      permission.kind->plural, permission.subresource.empty() ? "" : "/", permission.subresource));
  if (!permission.proviso.empty()) {
    status.set_incomplete(true);
    status.set_evaluation_error(std::string(permission.proviso));
  }
}

void AddOpenRules(v1::SubjectRulesReviewStatus& status) {
  for (const auto& review : kOpenReviews) {
    v1::ResourceRule& rule = *status.add_resource_rules();
    rule.add_verbs("create");
    rule.add_api_groups(review.group);
    rule.add_resources(review.resource);
  }
  v1::NonResourceRule& rule = *status.add_non_resource_rules();
  rule.add_verbs("get");
  for (const char* path : kOpenPaths) rule.add_non_resource_urls(path);
}

}  // namespace

absl::Status AnswerReview(const Identity& caller, v1::SelfSubjectReview& review) {
  review.clear_status();
  v1::UserInfo& user = *review.mutable_status()->mutable_user_info();
  user.set_username(caller.name);
  if (IsUnlimited(PermissionsOf(caller))) user.add_groups("system:masters");
  if (caller.role == Identity::Role::kAgent) user.add_groups("system:nodes");
  user.add_groups("system:authenticated");
  return absl::OkStatus();
}

absl::Status AnswerReview(const Identity& caller, v1::SelfSubjectAccessReview& review) {
  const v1::SelfSubjectAccessReviewSpec& spec = review.spec();
  if (absl::Status status = CheckOneQuestion(spec); !status.ok()) return status;
  review.clear_status();
  v1::SubjectAccessReviewStatus& answer = *review.mutable_status();

  const std::vector<Permission> permissions = PermissionsOf(caller);
  if (IsUnlimited(permissions) || IsOpen(spec.resource_attributes()) ||
      IsOpen(spec.non_resource_attributes())) {
    answer.set_allowed(true);
    return absl::OkStatus();
  }
  const auto found = absl::c_find_if(permissions, [&](const Permission& permission) {
    return Permits(permission, spec.resource_attributes());
  });
  answer.set_allowed(found != permissions.end());
  if (answer.allowed()) answer.set_reason(std::string(found->proviso));
  return absl::OkStatus();
}

absl::Status AnswerReview(const Identity& caller, v1::SelfSubjectRulesReview& review) {
  const std::string& ns = review.spec().namespace_();
  if (ns.empty()) return BadRequestError("no namespace on request: set spec.namespace");
  review.clear_status();
  v1::SubjectRulesReviewStatus& answer = *review.mutable_status();

  const std::vector<Permission> permissions = PermissionsOf(caller);
  for (const Permission& permission : permissions) {
    if (permission.ns.empty() || permission.ns == ns) AddRule(permission, answer);
  }
  if (IsUnlimited(permissions)) {
    v1::NonResourceRule& rule = *answer.add_non_resource_rules();
    rule.add_verbs("*");
    rule.add_non_resource_urls("*");
  }
  AddOpenRules(answer);
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
