// Explains rejections by the nodeSelector, the required node affinity, and the profile's
// addedAffinity. If a node could meet any one of several terms, the term that it comes nearest to
// meeting is explained.

#include <limits>
#include <memory>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/object/equality.h"
#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

using Operator = Requirement::Operator;

// One requirement on a node, with the words and fixes that are the same for every node.
struct Demand {
  std::optional<Requirement> requirement;  // Absent if no node can meet it.
  bool of_name = false;                    // Whether it tests the node's name, and not a label.
  std::string summary;
  std::vector<Change> pod_fixes;
};
using Demands = std::vector<Demand>;

v1::NodeSelector& RequiredOf(v1::PodSpec& spec) {
  return *spec.mutable_affinity()
              ->mutable_node_affinity()
              ->mutable_required_during_scheduling_ignored_during_execution();
}

// Removes a requirement from the required node affinity. If that empties a term, all the terms are
// removed: an empty term would match no node, though it asks for nothing.
void DropTest(v1::PodSpec& spec, const v1::NodeSelectorRequirement& test) {
  if (!spec.affinity().node_affinity().has_required_during_scheduling_ignored_during_execution()) {
    return;
  }
  bool emptied = false;
  for (v1::NodeSelectorTerm& term : *RequiredOf(spec).mutable_node_selector_terms()) {
    for (auto* tests : {term.mutable_match_expressions(), term.mutable_match_fields()}) {
      const auto rest = std::remove_if(tests->begin(), tests->end(), [&](const auto& each) {
        return SemanticallyEqual(each, test);
      });
      if (rest == tests->end()) continue;
      tests->erase(rest, tests->end());
      emptied |= term.match_expressions().empty() && term.match_fields().empty();
    }
  }
  if (!emptied) return;
  spec.mutable_affinity()
      ->mutable_node_affinity()
      ->clear_required_during_scheduling_ignored_during_execution();
}

Demand DemandFor(const Requirement& requirement, absl::string_view source,
                 const LabelsInUse& labels) {
  const std::optional<std::string> unused_label = labels.DescribeIfUnused(requirement);
  return {.requirement = requirement,
          .summary = absl::StrCat(source, " wants ", requirement.ToString(),
                                  unused_label ? ", but " + *unused_label : ""),
          .pod_fixes =
              unused_label ? RespellingNodeKey(labels, requirement.key) : std::vector<Change>()};
}

Demands DemandsOfSelector(const Selector& selector, const LabelsInUse& labels) {
  Demands demands;
  for (const Requirement& each : selector.requirements()) {
    Demand& demand = demands.emplace_back(DemandFor(each, "nodeSelector", labels));
    if (const auto meant = labels.ValueMeantBy(each.key, each.values[0])) {
      demand.pod_fixes.push_back(
          {.words = absl::StrCat("select ", each.key, "=", *meant, " instead"),
           .edit_pod = [key = each.key, value = *meant](v1::PodSpec& spec) {
             (*spec.mutable_node_selector())[key] = value;
           }});
    }
    demand.pod_fixes.push_back(
        {.words = absl::StrCat("drop ", each.ToString(), " from the nodeSelector"),
         .edit_pod = [key = each.key](v1::PodSpec& spec) {
           spec.mutable_node_selector()->erase(key);
         }});
  }
  return demands;
}

Demands DemandsOfTerm(const v1::NodeSelectorTerm& term, const std::string& source,
                      const LabelsInUse& labels) {
  Demands demands;
  for (const auto* tests : {&term.match_expressions(), &term.match_fields()}) {
    for (const v1::NodeSelectorRequirement& test : *tests) {
      const std::vector<std::string> values(test.values().begin(), test.values().end());
      Demand demand{
          .summary = absl::StrCat(source, " has a test of \"", test.key(), "\" that is not valid")};
      if (tests == &term.match_fields() && test.key() == "metadata.name" && values.size() == 1) {
        const bool in = test.operator_() == "In";
        demand = {
            .requirement = Requirement{test.key(), in ? Operator::kIn : Operator::kNotIn, values},
            .of_name = true,
            .summary =
                absl::StrCat(source, in ? " wants the node " : " rules out the node ", values[0])};
      } else if (const auto made = Requirement::Make(test.key(), test.operator_(), values);
                 made.ok() && tests == &term.match_expressions()) {
        demand = DemandFor(*made, source, labels);
      }
      demand.pod_fixes.push_back(
          {.words = absl::StrCat("drop ",
                                 demand.requirement ? demand.requirement->ToString() : test.key(),
                                 " from the node affinity"),
           .edit_pod = [test](v1::PodSpec& spec) { DropTest(spec, test); }});
      demands.push_back(std::move(demand));
    }
  }
  if (demands.empty()) demands.push_back({.summary = source + " is empty, and so matches no node"});
  return demands;
}

std::vector<Demands> DemandsOfTerms(const v1::NodeAffinity& affinity, const std::string& source,
                                    const LabelsInUse& labels) {
  if (!affinity.has_required_during_scheduling_ignored_during_execution()) return {};
  const auto& terms =
      affinity.required_during_scheduling_ignored_during_execution().node_selector_terms();
  if (terms.empty()) return {DemandsOfTerm({}, source, labels)};
  std::vector<Demands> all;
  for (int i = 0; i < terms.size(); ++i) {
    const std::string which =
        absl::StrCat(" (term ", i + 1, ", the nearest of ", terms.size(), ")");
    all.push_back(DemandsOfTerm(terms[i], source + (terms.size() > 1 ? which : ""), labels));
  }
  return all;
}

Change Relabelling(const std::string& node, const Requirement& wanted) {
  if (wanted.Accepts(std::nullopt)) {
    return {.words = absl::StrCat("remove the label ", wanted.key, " from ", node),
            .edit_node = [key = wanted.key](v1::Node& edited) {
              edited.mutable_metadata()->mutable_labels()->erase(key);
            }};
  }
  std::string value = wanted.values.empty() ? "" : wanted.values[0];
  if (int32_t bound = 0; wanted.op != Operator::kIn && absl::SimpleAtoi(value, &bound)) {
    value = absl::StrCat(int64_t{bound} + (wanted.op == Operator::kGreaterThan ? 1 : -1));
  }
  return Labelling(node, wanted.key, value);
}

std::vector<Cause> Unmet(const Demands& demands, const Object& node) {
  std::vector<Cause> causes;
  for (const Demand& demand : demands) {
    const std::optional<Requirement>& wanted = demand.requirement;
    std::optional<absl::string_view> value;
    if (wanted) value = demand.of_name ? node.name() : node.labels().Find(wanted->key);
    if (wanted && wanted->Accepts(value)) continue;
    Cause& cause = causes.emplace_back(Cause{.summary = demand.summary, .fixes = demand.pod_fixes});
    if (!wanted || demand.of_name) continue;
    cause.detail = value ? absl::StrCat("it has ", wanted->key, "=", *value)
                         : absl::StrCat("it has no label ", wanted->key);
    // The hostname label identifies the node, so changing it is never suggested.
    if (wanted->key != kHostnameLabel) {
      cause.fixes.push_back(Relabelling(std::string(node.name()), *wanted));
    }
  }
  return causes;
}

}  // namespace

Examiner ExamineNodeAffinity(const Case& given) {
  const LabelsInUse labels = LabelsInUse::OfNodes(given.nodes());
  // Each entry of `choices` is met if one of its lists of demands is met.
  std::vector<std::vector<Demands>> choices = {
      DemandsOfTerms(given.profile.config.options.added_affinity, "the profile's addedAffinity",
                     labels),
      {DemandsOfSelector(given.candidate.pod.node_affinity->selector, labels)},
      DemandsOfTerms(given.pod.spec().affinity().node_affinity(), "node affinity", labels)};
  // No change to the pod can alter the profile's addedAffinity.
  for (Demands& added : choices[0]) {
    for (Demand& demand : added) demand.pod_fixes.clear();
  }
  return [&given, choices = std::move(choices)](NodeId node) {
    std::vector<Cause> causes;
    for (const std::vector<Demands>& terms : choices) {
      std::optional<std::vector<Cause>> nearest;
      for (const Demands& term : terms) {
        std::vector<Cause> unmet = Unmet(term, *given.nodes().object(node));
        if (!nearest || unmet.size() < nearest->size()) nearest = std::move(unmet);
      }
      if (nearest) std::ranges::move(*nearest, std::back_inserter(causes));
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
