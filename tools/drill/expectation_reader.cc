#include "tools/drill/expectation_reader.h"

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::drill {
namespace {

// Whether the conditions suit the subject.
void CheckFit(const Expectation& read, const std::string& path, Reading& reading) {
  const bool of_pods = read.min_ready || read.max_pods || read.max_running || read.max_per_node ||
                       read.max_per_zone || read.min_restarts || read.max_restarts || read.phase;
  const Kind& kind = *read.subject.ref.kind;
  const bool is_workload = TemplateFieldOf(kind) != 0;
  if (&kind == &kinds::kNode) {
    if (of_pods || read.settled || !read.ready) {
      reading.Fail(path, "of a node, expect only \"ready: true\" or \"ready: false\"");
    }
  } else if (!is_workload && &kind != &kinds::kPod) {
    reading.Fail(path + ".of", "must be a workload, a pod or a node");
  } else if (read.ready) {
    reading.Fail(path + ".ready", "is for a node; use minReady for pods");
  } else if (read.settled && !is_workload) {
    reading.Fail(path + ".settled", "is for a workload; use minReady or phase for pods");
  } else if (!of_pods && !read.settled) {
    reading.Fail(path,
                 "expects nothing; add minReady, maxPods, maxRunning, maxPerNode, maxPerZone, "
                 "minRestarts, maxRestarts, phase or settled");
  }
}

template <typename Stated>
Subject ReadSubjectOf(const Stated& stated, const std::string& path, Reading& reading) {
  if (stated.has_of() == stated.has_selector()) {
    reading.Fail(path, "needs either \"of: KIND/NAME\" or a selector of pods, and not both");
    return {};
  }
  if (stated.has_of()) return {reading.ReadRef(stated.of(), stated.namespace_(), path + ".of")};
  return reading.ReadSelector(stated.selector(), stated.namespace_(), path + ".selector");
}

Expectation ReadExpectation(const config::DrillExpectation& stated, const std::string& path,
                            Reading& reading) {
  const auto number = [&](const char* field, bool present, int value) {
    if (value < 0) reading.Fail(absl::StrCat(path, ".", field), "must not be negative");
    return present ? std::optional(value) : std::nullopt;
  };
  Expectation read{
      .where = reading.document.Locate(path),
      .min_ready = number("minReady", stated.has_min_ready(), stated.min_ready()),
      .max_pods = number("maxPods", stated.has_max_pods(), stated.max_pods()),
      .max_running = number("maxRunning", stated.has_max_running(), stated.max_running()),
      .max_per_node = number("maxPerNode", stated.has_max_per_node(), stated.max_per_node()),
      .max_per_zone = number("maxPerZone", stated.has_max_per_zone(), stated.max_per_zone()),
      .min_restarts = number("minRestarts", stated.has_min_restarts(), stated.min_restarts()),
      .max_restarts = number("maxRestarts", stated.has_max_restarts(), stated.max_restarts())};
  const auto has_zone = [](const auto& node) {
    return node.second->labels().Find(kZoneLabel).has_value();
  };
  if (read.max_per_zone && absl::c_none_of(reading.nodes, has_zone)) {
    reading.Fail(path + ".maxPerZone", absl::StrCat("no node has the label ", kZoneLabel));
  }
  if (stated.has_settled()) read.settled = stated.settled();
  if (stated.has_ready()) read.ready = stated.ready();
  if (stated.has_phase()) {
    read.phase = stated.phase();
    const absl::string_view phases[] = {kPending, kRunning, kSucceeded, kFailed};
    if (!absl::c_linear_search(phases, stated.phase())) {
      reading.Fail(path + ".phase", "must be Pending, Running, Succeeded or Failed");
    }
  }
  read.subject = ReadSubjectOf(stated, path, reading);
  if (read.subject.ref.kind != nullptr) CheckFit(read, path, reading);
  return read;
}

}  // namespace

std::vector<Expectation> ReadExpectations(
    const google::protobuf::RepeatedPtrField<config::DrillExpectation>& list,
    const std::string& path, Reading& reading) {
  std::vector<Expectation> expectations;
  expectations.reserve(list.size());
  for (int i = 0; i < list.size(); ++i) {
    expectations.push_back(ReadExpectation(list[i], absl::StrCat(path, "[", i, "]"), reading));
  }
  return expectations;
}

std::vector<Subject> ReadPodSubjects(
    const google::protobuf::RepeatedPtrField<config::DrillPods>& list, const std::string& path,
    Reading& reading) {
  std::vector<Subject> subjects;
  for (int i = 0; i < list.size(); ++i) {
    const std::string item = absl::StrCat(path, "[", i, "]");
    const Kind* kind = subjects.emplace_back(ReadSubjectOf(list[i], item, reading)).ref.kind;
    if (kind != nullptr && kind != &kinds::kPod && TemplateFieldOf(*kind) == 0) {
      reading.Fail(item + ".of", "must be a workload or a pod");
    }
  }
  return subjects;
}

}  // namespace pinnace::drill
