#include "services/scheduler/explain/words.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/object/label_advice.h"

namespace pinnace::scheduler {
namespace {

constexpr size_t kMaxNamed = 3;

void RespellNodeKey(v1::PodSpec& spec, const std::string& from, const std::string& to) {
  const auto respell = [&](std::string* key) {
    if (*key == from) *key = to;
  };
  if (spec.node_selector().contains(from)) {
    const std::string value = spec.node_selector().at(from);
    spec.mutable_node_selector()->erase(from);
    (*spec.mutable_node_selector())[to] = value;
  }
  for (auto& constraint : *spec.mutable_topology_spread_constraints()) {
    respell(constraint.mutable_topology_key());
  }
  v1::Affinity& affinity = *spec.mutable_affinity();
  for (auto& term : *affinity.mutable_pod_affinity()
                         ->mutable_required_during_scheduling_ignored_during_execution()) {
    respell(term.mutable_topology_key());
  }
  if (!affinity.node_affinity().has_required_during_scheduling_ignored_during_execution()) return;
  for (auto& term : *affinity.mutable_node_affinity()
                         ->mutable_required_during_scheduling_ignored_during_execution()
                         ->mutable_node_selector_terms()) {
    for (auto& test : *term.mutable_match_expressions()) respell(test.mutable_key());
  }
}

std::string Suggestion(const std::optional<std::string>& meant) {
  return meant ? absl::StrCat(" (did you mean \"", *meant, "\"?)") : "";
}

}  // namespace

std::string NameOf(const IndexedPod& pod) {
  return absl::StrCat(pod.object->ns(), "/", pod.object->name());
}

std::string WordsFor(const v1::Taint& taint) {
  return absl::StrCat(taint.key(), taint.value().empty() ? "" : "=", taint.value(), ":",
                      taint.effect());
}

std::string ListInProse(const std::vector<std::string>& first, size_t total) {
  std::vector<std::string> parts = first;
  parts.resize(std::min(parts.size(), kMaxNamed));
  if (total > parts.size()) parts.push_back(absl::StrCat(total - parts.size(), " more"));
  if (parts.size() < 2) return absl::StrJoin(parts, "");
  return absl::StrCat(absl::StrJoin(parts.begin(), parts.end() - 1, ", "), " and ", parts.back());
}

std::string ListInProse(const std::vector<const IndexedPod*>& pods) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(pods.size(), kMaxNamed); ++i) {
    names.push_back(NameOf(*pods[i]) + (pods[i]->object->terminating() ? " (terminating)" : ""));
  }
  return ListInProse(names, pods.size());
}

std::vector<Change> MovingAway(const std::vector<const IndexedPod*>& pods) {
  if (pods.empty() || pods.size() > kMaxNamed) return {};
  return {{.words = absl::StrCat("get rid of ", ListInProse(pods)), .remove = pods}};
}

LabelsInUse LabelsInUse::OfNodes(const NodeTable& nodes) {
  LabelsInUse vocabulary("node");
  nodes.all().ForEach([&](NodeId node) { vocabulary.Add(nodes.object(node)->labels()); });
  return vocabulary;
}

LabelsInUse LabelsInUse::OfPods(const ClusterIndex& index) {
  LabelsInUse vocabulary("pod");
  index.nodes().all().ForEach([&](NodeId node) {
    for (const IndexedPod* pod : index.PodsOn(node)) vocabulary.Add(pod->object->labels());
  });
  return vocabulary;
}

void LabelsInUse::Add(const Labels& labels) {
  for (const auto& [key, value] : labels) values_[key].insert(value);
}

std::optional<std::string> LabelsInUse::KeyMeantBy(const std::string& key) const {
  if (Has(key)) return std::nullopt;
  std::vector<absl::string_view> keys;
  for (const auto& [each, values] : values_) keys.push_back(each);
  return std::optional<std::string>(NearestLabelKey(key, keys));
}

std::optional<std::string> LabelsInUse::ValueMeantBy(const std::string& key,
                                                     const std::string& value) const {
  const auto values = values_.find(key);
  if (values == values_.end() || values->second.contains(value)) return std::nullopt;
  const std::vector<absl::string_view> known(values->second.begin(), values->second.end());
  return std::optional<std::string>(ClosestMatch(value, known));
}

std::optional<std::string> LabelsInUse::DescribeIfUnused(const std::string& key) const {
  if (Has(key)) return std::nullopt;
  return absl::StrCat("no ", noun_, " has the label \"", key, "\"", Suggestion(KeyMeantBy(key)));
}

std::optional<std::string> LabelsInUse::DescribeIfUnused(const Requirement& requirement) const {
  if (requirement.Accepts(std::nullopt)) return std::nullopt;
  if (!Has(requirement.key)) return DescribeIfUnused(requirement.key);
  if (requirement.op != Requirement::Operator::kIn || requirement.values.size() != 1) {
    return std::nullopt;
  }
  const std::string& value = requirement.values[0];
  if (values_.at(requirement.key).contains(value)) return std::nullopt;
  return absl::StrCat("no ", noun_, " has the value \"", value, "\"",
                      Suggestion(ValueMeantBy(requirement.key, value)));
}

std::vector<Change> RespellingNodeKey(const LabelsInUse& labels, const std::string& key) {
  const std::optional<std::string> meant = labels.KeyMeantBy(key);
  if (!meant) return {};
  return {{.words = absl::StrCat("write \"", *meant, "\" for \"", key, "\""),
           .edit_pod = [key, to = *meant](v1::PodSpec& spec) { RespellNodeKey(spec, key, to); }}};
}

Change Labelling(const std::string& node, const std::string& key, const std::string& value) {
  return {.words = absl::StrCat("give ", node, " the label ", key, value.empty() ? "" : "=", value),
          .edit_node = [key, value](v1::Node& edited) {
            (*edited.mutable_metadata()->mutable_labels())[key] = value;
          }};
}

}  // namespace pinnace::scheduler
