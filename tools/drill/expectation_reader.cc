#include "tools/drill/expectation_reader.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::drill {
namespace {

// Notes a mistake unless the expectation's conditions suit its subject.
void CheckConditionsSuitSubject(const Expectation& expectation, const std::string& path,
                                ReadContext& context) {
  const bool has_pod_condition = expectation.min_ready || expectation.max_pods ||
                                 expectation.max_running || expectation.max_per_node ||
                                 expectation.max_per_zone || expectation.min_restarts ||
                                 expectation.max_restarts || expectation.phase;
  const Kind& kind = *expectation.subject.ref.kind;
  const bool is_workload = IsWorkload(kind);
  const bool has_object_condition = expectation.exists || expectation.condition;
  if (inspect::IsCustomOrDefinition(kind)) {
    if (has_pod_condition || expectation.settled || expectation.ready || !has_object_condition) {
      context.Fail(path, "of a custom object or a definition, expect only exists or condition");
    } else if (expectation.condition && expectation.exists == false) {
      context.Fail(path + ".condition", "does not go with \"exists: false\"");
    }
  } else if (has_object_condition) {
    context.Fail(path, "exists and condition are for a custom object or a definition");
  } else if (&kind == &kinds::kNode) {
    if (has_pod_condition || expectation.settled || !expectation.ready) {
      context.Fail(path, "of a node, expect only \"ready: true\" or \"ready: false\"");
    }
  } else if (!is_workload && &kind != &kinds::kPod) {
    context.Fail(path + ".of",
                 "must be a workload, a pod or a node, or a custom object or a definition");
  } else if (expectation.ready) {
    context.Fail(path + ".ready", "is for a node; use minReady for pods");
  } else if (expectation.settled && !is_workload) {
    context.Fail(path + ".settled", "is for a workload; use minReady or phase for pods");
  } else if (!has_pod_condition && !expectation.settled) {
    context.Fail(path,
                 "expects nothing; add minReady, maxPods, maxRunning, maxPerNode, maxPerZone, "
                 "minRestarts, maxRestarts, phase or settled");
  }
}

template <typename Written>
Subject ReadSubjectOf(const Written& written, const std::string& path, ReadContext& context) {
  if (written.has_of() == written.has_selector()) {
    context.Fail(path, "needs either \"of: KIND/NAME\" or a selector of pods, and not both");
    return {};
  }
  if (written.has_of()) return {context.ReadRef(written.of(), written.namespace_(), path + ".of")};
  return context.ReadSelector(written.selector(), written.namespace_(), path + ".selector");
}

Expectation ReadExpectation(const config::DrillExpectation& written, const std::string& path,
                            ReadContext& context) {
  const auto read_count = [&](const char* field, bool present, int value) {
    if (value < 0) context.Fail(absl::StrCat(path, ".", field), "must not be negative");
    return present ? std::optional(value) : std::nullopt;
  };
  Expectation expectation{
      .where = context.document.Locate(path),
      .min_ready = read_count("minReady", written.has_min_ready(), written.min_ready()),
      .max_pods = read_count("maxPods", written.has_max_pods(), written.max_pods()),
      .max_running = read_count("maxRunning", written.has_max_running(), written.max_running()),
      .max_per_node = read_count("maxPerNode", written.has_max_per_node(), written.max_per_node()),
      .max_per_zone = read_count("maxPerZone", written.has_max_per_zone(), written.max_per_zone()),
      .min_restarts = read_count("minRestarts", written.has_min_restarts(), written.min_restarts()),
      .max_restarts =
          read_count("maxRestarts", written.has_max_restarts(), written.max_restarts())};
  const auto has_zone = [](const auto& node) {
    return node.second->labels().Find(kZoneLabel).has_value();
  };
  if (expectation.max_per_zone && absl::c_none_of(context.nodes, has_zone)) {
    context.Fail(path + ".maxPerZone", absl::StrCat("no node has the label ", kZoneLabel));
  }
  if (written.has_settled()) expectation.settled = written.settled();
  if (written.has_ready()) expectation.ready = written.ready();
  if (written.has_exists()) expectation.exists = written.exists();
  if (written.has_condition()) {
    const absl::StatusOr<Goal> goal = Goal::Condition(written.condition());
    if (!goal.ok()) context.Fail(path, goal.status().message());
    expectation.condition = goal.value_or(Goal());
  }
  if (written.has_phase()) {
    expectation.phase = written.phase();
    const absl::string_view phases[] = {kPending, kRunning, kSucceeded, kFailed};
    if (!absl::c_linear_search(phases, written.phase())) {
      context.Fail(path + ".phase", "must be Pending, Running, Succeeded or Failed");
    }
  }
  expectation.subject = ReadSubjectOf(written, path, context);
  if (expectation.subject.ref.kind != nullptr) {
    CheckConditionsSuitSubject(expectation, path, context);
  }
  return expectation;
}

}  // namespace

std::vector<Expectation> ReadExpectations(
    const google::protobuf::RepeatedPtrField<config::DrillExpectation>& list,
    const std::string& path, ReadContext& context) {
  std::vector<Expectation> expectations;
  expectations.reserve(list.size());
  for (int i = 0; i < list.size(); ++i) {
    expectations.push_back(ReadExpectation(list[i], absl::StrCat(path, "[", i, "]"), context));
  }
  return expectations;
}

std::vector<Subject> ReadPodSubjects(
    const google::protobuf::RepeatedPtrField<config::DrillPods>& list, const std::string& path,
    ReadContext& context) {
  std::vector<Subject> subjects;
  for (int i = 0; i < list.size(); ++i) {
    const std::string item = absl::StrCat(path, "[", i, "]");
    subjects.push_back(ReadSubjectOf(list[i], item, context));
    const Kind* kind = subjects.back().ref.kind;
    if (kind != nullptr && kind != &kinds::kPod && !IsWorkload(*kind)) {
      context.Fail(item + ".of", "must be a workload or a pod");
    }
  }
  return subjects;
}

}  // namespace pinnace::drill
