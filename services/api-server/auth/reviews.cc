#include "services/api-server/auth/reviews.h"

#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/object/kind.h"
#include "services/api-server/auth/grants.h"
#include "services/api-server/auth/permissions.h"

namespace pinnace::api_server {
namespace {

struct GroupResource {
  const char* group;
  const char* resource;
};

// These paths and reviews are open to whoever has credentials, whatever the role.
constexpr const char* kOpenPaths[] = {"/",      "/api",       "/api/*",  "/apis",    "/apis/*",
                                      "/livez", "/openapi/*", "/readyz", "/healthz", "/version"};
constexpr GroupResource kOpenReviews[] = {
    {"authentication.k8s.io", "selfsubjectreviews"},
    {"authorization.k8s.io", "selfsubjectaccessreviews"},
    {"authorization.k8s.io", "selfsubjectrulesreviews"},
};

// Whether `path` is `pattern`, in which a final "*" stands for any ending.
bool PathMatches(absl::string_view pattern, absl::string_view path) {
  if (!absl::EndsWith(pattern, "*")) return path == pattern;
  return absl::StartsWith(path, absl::StripSuffix(pattern, "*"));
}

bool IsOpenToAll(const v1::NonResourceAttributes& asked) {
  const auto matches = [&](const char* pattern) { return PathMatches(pattern, asked.path()); };
  return asked.verb() == "get" && absl::c_any_of(kOpenPaths, matches);
}

bool IsOpenToAll(const v1::ResourceAttributes& asked) {
  const auto matches = [&](const GroupResource& review) {
    return asked.group() == review.group && asked.resource() == review.resource;
  };
  return asked.verb() == "create" && absl::c_any_of(kOpenReviews, matches);
}

bool IsAboutResource(const Permission& permission, const v1::ResourceAttributes& asked) {
  if (asked.group() != permission.kind->group) return false;
  // Posting to bindings is the older way to say pods/binding.
  if (asked.group().empty() && asked.resource() == "bindings") {
    return permission.subresource == "binding";
  }
  return asked.resource() == permission.kind->plural &&
         asked.subresource() == permission.subresource;
}

bool Permits(const Permission& permission, const v1::ResourceAttributes& asked) {
  if (!IsAboutResource(permission, asked)) return false;
  if (!absl::c_linear_search(permission.verbs, asked.verb())) return false;
  if (!permission.ns.empty() && asked.namespace_() != permission.ns) return false;
  if (permission.needs_name && asked.name().empty()) return false;
  return permission.names.empty() || absl::c_linear_search(permission.names, asked.name());
}

absl::Status CheckAsksOneQuestion(const v1::SelfSubjectAccessReviewSpec& spec) {
  if (spec.has_resource_attributes() != spec.has_non_resource_attributes()) return absl::OkStatus();
  const FieldPath path("spec");
  const char* field =
      spec.has_resource_attributes() ? "nonResourceAttributes" : "resourceAttributes";
  FieldErrors errors;
  errors.Invalid(path.Child(field), "give either resourceAttributes or nonResourceAttributes");
  const Kind review_kind{.name = "SelfSubjectAccessReview", .group = "authorization.k8s.io"};
  return InvalidError(review_kind, /*name=*/"", errors);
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
  std::string resource(permission.kind->plural);
  if (!permission.subresource.empty()) absl::StrAppend(&resource, "/", permission.subresource);
  rule.add_api_groups(std::string(permission.kind->group));
  rule.add_resources(resource);
  if (!permission.proviso.empty()) {
    status.set_incomplete(true);
    status.set_evaluation_error(std::string(permission.proviso));
  }
}

void AddRulesOpenToAll(v1::SubjectRulesReviewStatus& status) {
  for (const GroupResource& review : kOpenReviews) {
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

absl::Status AnswerReview(const Identity& caller, const Catalog& /*catalog*/,
                          v1::SelfSubjectReview& review) {
  review.clear_status();
  v1::UserInfo& user = *review.mutable_status()->mutable_user_info();
  user.set_username(caller.name);
  if (MayDoAnything(caller)) user.add_groups("system:masters");
  if (caller.role == Identity::Role::kAgent) user.add_groups("system:nodes");
  user.add_groups("system:authenticated");
  return absl::OkStatus();
}

absl::Status AnswerReview(const Identity& caller, const Catalog& catalog,
                          v1::SelfSubjectAccessReview& review) {
  const v1::SelfSubjectAccessReviewSpec& spec = review.spec();
  if (absl::Status status = CheckAsksOneQuestion(spec); !status.ok()) return status;
  review.clear_status();
  v1::SubjectAccessReviewStatus& answer = *review.mutable_status();

  if (MayDoAnything(caller) || IsOpenToAll(spec.resource_attributes()) ||
      IsOpenToAll(spec.non_resource_attributes())) {
    answer.set_allowed(true);
    return absl::OkStatus();
  }
  const std::vector<Permission> permissions = PermissionsOf(caller, catalog);
  const auto found = absl::c_find_if(permissions, [&](const Permission& permission) {
    return Permits(permission, spec.resource_attributes());
  });
  answer.set_allowed(found != permissions.end());
  if (answer.allowed()) answer.set_reason(std::string(found->proviso));
  return absl::OkStatus();
}

absl::Status AnswerReview(const Identity& caller, const Catalog& catalog,
                          v1::SelfSubjectRulesReview& review) {
  const std::string& ns = review.spec().namespace_();
  if (ns.empty()) return BadRequestError("no namespace on request: set spec.namespace");
  review.clear_status();
  v1::SubjectRulesReviewStatus& answer = *review.mutable_status();

  for (const Permission& permission : PermissionsOf(caller, catalog)) {
    if (permission.ns.empty() || permission.ns == ns) AddRule(permission, answer);
  }
  if (MayDoAnything(caller)) {
    v1::NonResourceRule& rule = *answer.add_non_resource_rules();
    rule.add_verbs("*");
    rule.add_non_resource_urls("*");
  }
  AddRulesOpenToAll(answer);
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
