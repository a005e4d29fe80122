// Explains rejections for cordons and taints, and for a pod that names another node.

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/views/taints.h"
#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

void RemoveTaints(v1::Node& node, const std::string& key) {
  auto& taints = *node.mutable_spec()->mutable_taints();
  taints.erase(std::remove_if(taints.begin(), taints.end(),
                              [&](const v1::Taint& taint) { return taint.key() == key; }),
               taints.end());
}

Change Uncordoning(const std::string& node) {
  return {.words = "uncordon " + node, .edit_node = [](v1::Node& edited) {
            edited.mutable_spec()->set_unschedulable(false);
            RemoveTaints(edited, kUnschedulableTaint);
          }};
}

Cause CauseOfTaint(const std::string& node, const v1::Taint& taint) {
  const std::string words = WordsFor(taint);
  Cause cause{.summary = absl::StrCat("the taint ", words, " is not tolerated")};
  const auto remove = [key = taint.key()](v1::Node& edited) { RemoveTaints(edited, key); };
  if (taint.key() == kUnschedulableTaint) {
    cause.fixes = {Uncordoning(node)};
  } else if (taint.key() == kUnreachableTaint || taint.key() == kNotReadyTaint) {
    cause.summary = "the node is down: " + cause.summary;
    cause.fixes = {{.words = absl::StrCat("bring ", node, " back"), .edit_node = remove}};
  } else {
    const auto tolerate = [taint](v1::PodSpec& spec) {
      v1::Toleration& toleration = *spec.add_tolerations();
      toleration.set_key(taint.key());
      toleration.set_value(taint.value());
      toleration.set_effect(taint.effect());
    };
    cause.fixes = {{.words = "tolerate the taint " + words, .edit_pod = tolerate},
                   {.words = absl::StrCat("remove the taint ", taint.key(), " from ", node),
                    .edit_node = remove}};
  }
  return cause;
}

}  // namespace

Examiner ExamineCordons(const Case& given) {
  return [&given](NodeId node) -> std::vector<Cause> {
    return {{.summary = "the node is cordoned", .fixes = {Uncordoning(given.nodes().name(node))}}};
  };
}

Examiner ExamineNodeName(const Case& given) {
  return [&given](NodeId /*node*/) -> std::vector<Cause> {
    return {{.summary = absl::StrCat("the pod names the node ", given.candidate.node_name)}};
  };
}

Examiner ExamineTaints(const Case& given) {
  return [&given](NodeId node) {
    std::vector<Cause> causes;
    const auto spec = Object::Parsed<v1::NodeSpec>(given.nodes().object(node)->spec_bytes());
    for (const v1::Taint& taint : spec.taints()) {
      if (taint.effect() != kPreferNoSchedule &&
          FindToleration(*given.candidate.pod.tolerations, taint) == nullptr) {
        causes.push_back(CauseOfTaint(given.nodes().name(node), taint));
      }
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
