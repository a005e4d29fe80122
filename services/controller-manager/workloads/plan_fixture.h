#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "pinnace/v1/controller_revision.pb.h"
#include "services/controller-manager/shared/edits.h"
#include "services/controller-manager/workloads/history.h"
#include "services/controller-manager/workloads/plan.h"
#include "tests/support/builders.h"

// Builders and printers for the tests of workloads' plans.
namespace pinnace::controller_manager {

inline constexpr absl::Time kPlanTime = absl::FromUnixSeconds(1000);

// Pieces of a pod, in text format.
inline const std::string kReadyPod = R"(status { phase: "Running" conditions {
    type: "Ready" status: "True" last_transition_time { seconds: 990 } } })";
inline const std::string kUnreadyPod = R"(status { phase: "Running" })";
inline const std::string kPendingPod = R"(status { phase: "Pending" })";
inline const std::string kFailedPod = R"(status { phase: "Failed" })";
// A piece of an object of any kind, in text format.
inline const std::string kBeingDeleted = "metadata { deletion_timestamp { seconds: 999 } }";

// Returns a template of pods with the label app=web and that image.
inline v1::PodTemplateSpec TemplateWith(absl::string_view image) {
  return test::FromText<v1::PodTemplateSpec>(absl::StrCat(
      R"(metadata { labels { key: "app" value: "web" } } spec { containers { name: "app" image: ")",
      image, R"(" } })"));
}

// Returns the workload "web" with the template TemplateWith(image). `more` is merged into the
// workload, and its other fields get their defaults.
template <typename M>
M WorkloadWith(absl::string_view image, absl::string_view more = {}) {
  auto workload = test::FromText<M>(R"(
      metadata { name: "web" namespace: "default" uid: "web" generation: 1 }
      spec { selector { match_labels { key: "app" value: "web" } } })");
  test::MergeText(more, workload);
  BuiltInRulesOf(KindOf(workload)).SetDefaults(workload);
  *workload.mutable_spec()->mutable_template_() = TemplateWith(image);
  return workload;
}

// One workload, and the cache around it. An object's uid is its name.
class PlanFixture {
 public:
  explicit PlanFixture(const Message& workload) : workload_(Object::From(workload)) {}

  // Puts an object in the cache.
  template <typename M>
  ObjectPtr Add(M object) {
    v1::ObjectMeta& metadata = *object.mutable_metadata();
    metadata.set_uid(metadata.name());
    if (KindOf(object).namespaced) metadata.set_namespace_("default");
    ObjectPtr stored = Object::From(object);
    tables_[&stored->kind()].Put(stored);
    for (const Owner& owner : stored->owners()) dependents_.Add(owner.uid, stored);
    return stored;
  }
  // Puts an object in the cache as the workload's dependent. The object gets the label app=web,
  // unless it has a label `app` already.
  template <typename M>
  ObjectPtr AddOwned(M object) {
    AddController(*object.mutable_metadata(), *workload_);
    object.mutable_metadata()->mutable_labels()->insert({"app", "web"});
    return Add(std::move(object));
  }

  WorkloadPlan Plan(absl::FunctionRef<WorkloadPlan(const WorkloadView&)> plan,
                    absl::string_view create_refusal = {}) {
    const KnownKinds known_kinds;
    const CacheView cache(
        known_kinds, [this](const Kind& kind) -> const ObjectTable& { return tables_[&kind]; });
    return plan({.workload = *workload_,
                 .now = kPlanTime,
                 .cache = cache,
                 .dependents = dependents_,
                 .create_refusal = create_refusal});
  }

 private:
  const ObjectPtr workload_;
  std::map<const Kind*, ObjectTable, KindOrder> tables_;
  ObjectGroups dependents_;
};

// Returns the revision "web-HASH" of TemplateWith(image).
inline v1::ControllerRevision RevisionWith(const std::string& hash, absl::string_view image,
                                           int number) {
  v1::ControllerRevision revision;
  revision.mutable_metadata()->set_name("web-" + hash);
  (*revision.mutable_metadata()->mutable_labels())[kRevisionHashLabel] = hash;
  revision.mutable_data()->set_raw(absl::StrCat(
      R"({"spec":{"template":{"$patch":"replace","metadata":{"labels":{"app":"web"}},)",
      R"("spec":{"containers":[{"name":"app","image":")", image, R"("}]}}}})"));
  revision.set_revision(number);
  return revision;
}

inline bool WritesStatus(const Write& write) {
  const auto* update = std::get_if<Write::Update>(&write.action);
  return update != nullptr && update->subresource == Subresource::kStatus;
}

// Returns the object in a create or an update.
template <typename M>
M BodyOf(const Write& write) {
  const auto* create = std::get_if<Write::Create>(&write.action);
  return Object::Parsed<M>(create != nullptr ? create->bytes
                                             : std::get<Write::Update>(write.action).bytes);
}

// Returns the status that the plan writes, or an empty one if it writes none.
template <typename M>
auto StatusIn(const WorkloadPlan& plan) {
  M workload;
  for (const WorkloadPlan::Action& action : plan.actions) {
    if (WritesStatus(action.write)) workload = BodyOf<M>(action.write);
  }
  return workload.status();
}

// Describes a plan as in "create web-2, delete web-0, warn FailedCreate": its writes, except that
// of the status, and then its warnings. `name_of` describes the object of a write.
inline std::string StepsOf(
    const WorkloadPlan& plan, absl::FunctionRef<std::string(const Write&)> name_of =
                                  [](const Write& write) { return write.key.name; }) {
  std::vector<std::string> steps;
  for (const WorkloadPlan::Action& action : plan.actions) {
    const Write& write = action.write;
    if (WritesStatus(write)) continue;
    const char* verb = "update ";
    if (std::holds_alternative<Write::Create>(write.action)) verb = "create ";
    if (std::holds_alternative<Write::Delete>(write.action)) verb = "delete ";
    steps.push_back(verb + name_of(write));
    for (const WorkloadPlan::Event& event : action.events) {
      if (event.warning) steps.push_back("warn " + event.reason);
    }
  }
  for (const WorkloadPlan::Event& warning : plan.warnings) {
    steps.push_back("warn " + warning.reason);
  }
  return absl::StrJoin(steps, ", ");
}

}  // namespace pinnace::controller_manager
