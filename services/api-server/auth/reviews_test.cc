#include "services/api-server/auth/reviews.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
#include "libs/object/kind.h"
#include "libs/object/kind_set.h"
#include "libs/views/definitions.h"
#include "services/api-server/auth/authorizer.h"

namespace pinnace::api_server {
namespace {

using Role = Identity::Role;

struct Question {
  Role role;
  std::string verb;
  std::string group;
  std::string resource;
  std::string subresource;
  std::string ns;
  std::string name;
};

Identity CallerIn(Role role) { return {.role = role, .name = "caller", .nodes = {"node-1"}}; }

bool IsAllowed(const Question& question, const Catalog& catalog = BuiltInCatalog()) {
  v1::SelfSubjectAccessReview review;
  v1::ResourceAttributes& asked = *review.mutable_spec()->mutable_resource_attributes();
  asked.set_verb(question.verb);
  asked.set_group(question.group);
  asked.set_resource(question.resource);
  asked.set_subresource(question.subresource);
  asked.set_namespace_(question.ns);
  asked.set_name(question.name);
  review.mutable_status()->set_allowed(true);  // The caller's own answer must not count.
  EXPECT_TRUE(AnswerReview(CallerIn(question.role), catalog, review).ok());
  return review.status().allowed();
}

TEST(AccessReview, FollowsTheRoles) {
  const std::string leases = "coordination.k8s.io";
  const struct {
    Question question;
    bool allowed;
  } cases[] = {
      {{Role::kAdmin, "*", "*", "*"}, true},
      {{Role::kControllerManager, "*", "*", "*"}, false},
      {{Role::kControllerManager, "delete", "apps", "replicasets"}, true},
      {{Role::kControllerManager, "delete", "", "replicasets"}, false},
      {{Role::kControllerManager, "update", "apps", "replicasets", "scale"}, false},
      {{Role::kScheduler, "create", "", "pods"}, false},
      {{Role::kScheduler, "create", "", "pods", "binding"}, true},
      {{Role::kScheduler, "create", "", "bindings"}, true},
      {{Role::kScheduler, "update", leases, "leases", "", "kube-system", "scheduler"}, true},
      {{Role::kScheduler, "update", leases, "leases", "", "default", "scheduler"}, false},
      {{Role::kScheduler, "create", "authentication.k8s.io", "selfsubjectreviews"}, true},
      {{Role::kAgent, "list", "", "nodes"}, true},
      {{Role::kAgent, "patch", "", "nodes", "status", "", "node-1"}, true},
      {{Role::kAgent, "patch", "", "nodes", "status", "", "node-2"}, false},
  };
  for (const auto& [question, allowed] : cases) {
    EXPECT_EQ(IsAllowed(question), allowed)
        << question.verb << " " << question.resource << " " << question.name;
  }
}

TEST(AccessReview, KnowsCustomKinds) {
  CustomResourceDefinition definition;
  definition.mutable_metadata()->set_name("bindings.example.com");
  auto& spec = *definition.mutable_spec();
  spec.set_group("example.com");
  spec.mutable_names()->set_plural("bindings");
  spec.mutable_names()->set_kind("Binding");
  spec.add_versions()->set_name("v1");
  Catalog catalog = BuiltInCatalog();
  catalog.Put(ServeDefinition(Object::From(definition)));

  EXPECT_TRUE(IsAllowed({Role::kControllerManager, "delete", "example.com", "bindings"}, catalog));
  EXPECT_FALSE(IsAllowed({Role::kControllerManager, "create", "example.com", "bindings"}, catalog));
  EXPECT_FALSE(IsAllowed({Role::kScheduler, "create", "example.com", "bindings"}, catalog));
}

TEST(AccessReview, AgreesWithTheRegistryOnWhoMayList) {
  for (Role role : {Role::kAdmin, Role::kControllerManager, Role::kScheduler, Role::kAgent}) {
    for (const Kind* kind : BuiltInKinds()) {
      Selection selection = {.kind = kind, .ns = "default"};
      const Question question = {
          role, "list", std::string(kind->group), std::string(kind->plural), "", "default"};
      EXPECT_EQ(IsAllowed(question), AuthorizeSelection(CallerIn(role), selection).ok())
          << kind->name;
    }
  }
}

TEST(RulesReview, ListsWhatHoldsInTheNamespaceAndSaysThatItIsIncomplete) {
  v1::SelfSubjectRulesReview review;
  review.mutable_spec()->set_namespace_("default");
  ASSERT_TRUE(AnswerReview(CallerIn(Role::kAgent), BuiltInCatalog(), review).ok());
  std::vector<std::string> rules;
  for (const v1::ResourceRule& rule : review.status().resource_rules()) {
    rules.push_back(absl::StrCat(absl::StrJoin(rule.verbs(), ","), " ", rule.resources(0), " ",
                                 absl::StrJoin(rule.resource_names(), ",")));
  }
  EXPECT_THAT(rules, testing::Contains("update,patch nodes/status node-1"));
  EXPECT_THAT(rules, testing::Each(testing::Not(testing::HasSubstr("leases"))));
  EXPECT_TRUE(review.status().incomplete());
}

}  // namespace
}  // namespace pinnace::api_server
