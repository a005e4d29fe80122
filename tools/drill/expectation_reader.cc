#include "tools/drill/expectation_reader.h"

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::drill {
namespace {

// Whether the conditions suit the subject.
void CheckFit(const Expectation& read, const std::string& path, ReadContext& context) {
  const bool of_pods = read.min_ready || read.max_pods || read.max_running || read.max_per_node ||
                       read.max_per_zone || read.min_restarts || read.max_restarts || read.phase;
  const Kind& kind = *read.subject.ref.kind;
  const bool is_workload = TemplateFieldOf(kind) != 0;
  if (&kind == &kinds::kNode) {
    if (of_pods || read.settled || !read.ready) {
      context.Fail(path, "of a node, expect only \"ready: true\" or \"ready: false\"");
    }
  } else if (!is_workload && &kind != &kinds::kPod) {
    context.Fail(path + ".of", "must be a workload, a pod or a node");
  } else if (read.ready) {
    context.Fail(path + ".ready", "is for a node; use minReady for pods");
  } else if (read.settled && !is_workload) {
    context.Fail(path + ".settled", "is for a workload; use minReady or phase for pods");
  } else if (!of_pods && !read.settled) {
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
  const auto number = [&](const char* field, bool present, int value) {
    if (value < 0) context.Fail(absl::StrCat(path, ".", field), "must not be negative");
    return present ? std::optional(value) : std::nullopt;
  };
  Expectation read{
      .where = context.document.Locate(path),
      .min_ready = number("minReady", written.has_min_ready(), written.min_ready()),
      .max_pods = number("maxPods", written.has_max_pods(), written.max_pods()),
      .max_running = number("maxRunning", written.has_max_running(), written.max_running()),
      .max_per_node = number("maxPerNode", written.has_max_per_node(), written.max_per_node()),
      .max_per_zone = number("maxPerZone", written.has_max_per_zone(), written.max_per_zone()),
      .min_restarts = number("minRestarts", written.has_min_restarts(), written.min_restarts()),
      .max_restarts = number("maxRestarts", written.has_max_restarts(), written.max_restarts())};
  const auto has_zone = [](const auto& node) {
    return node.second->labels().Find(kZoneLabel).has_value();
  };
  if (read.max_per_zone && absl::c_none_of(context.nodes, has_zone)) {
    context.Fail(path + ".maxPerZone", absl::StrCat("no node has the label ", kZoneLabel));
  }
  if (written.has_settled()) read.settled = written.settled();
  if (written.has_ready()) read.ready = written.ready();
  if (written.has_phase()) {
    read.phase = written.phase();
    const absl::string_view phases[] = {kPending, kRunning, kSucceeded, kFailed};
    if (!absl::c_linear_search(phases, written.phase())) {
      context.Fail(path + ".phase", "must be Pending, Running, Succeeded or Failed");
    }
  }
  read.subject = ReadSubjectOf(written, path, context);
  if (read.subject.ref.kind != nullptr) CheckFit(read, path, context);
  return read;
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
    const Kind* kind = subjects.emplace_back(ReadSubjectOf(list[i], item, context)).ref.kind;
    if (kind != nullptr && kind != &kinds::kPod && TemplateFieldOf(*kind) == 0) {
      context.Fail(item + ".of", "must be a workload or a pod");
    }
  }
  return subjects;
}

}  // namespace pinnace::drill
