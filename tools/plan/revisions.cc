#include "tools/plan/revisions.h"

#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::plan {
namespace {

v1::ControllerRevision RevisionOf(const Object& workload, const std::string& name) {
  const auto pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(workload));
  v1::ControllerRevision revision;
  v1::ObjectMeta& metadata = *revision.mutable_metadata();
  metadata.set_namespace_(std::string(workload.ns()));
  metadata.set_name(name);
  *metadata.mutable_labels() = pod_template.metadata().labels();
  controller_manager::AddController(metadata, workload);
  revision.mutable_data()->set_raw(
      absl::StrCat(R"({"spec":{"template":)", WriteJson(ToJson(pod_template)), "}}"));
  revision.set_revision(1);
  return revision;
}

// Returns the newest pod of each DaemonSet, by the uid of the DaemonSet.
absl::flat_hash_map<absl::string_view, const Object*> NewestDaemonPods(const inspect::Dump& dump) {
  absl::flat_hash_map<absl::string_view, const Object*> newest;
  for (const auto& [key, pod] : dump.Of(kinds::kPod)) {
    const Owner* owner = pod->controller();
    if (owner == nullptr || owner->kind != kinds::kDaemonSet.name) continue;
    const Object*& known = newest[owner->uid];
    if (known == nullptr || known->created() < pod->created()) known = pod.get();
  }
  return newest;
}

}  // namespace

std::vector<v1::ControllerRevision> MissingRevisions(const inspect::Dump& dump) {
  absl::flat_hash_set<absl::string_view> have_revisions;
  for (const auto& [key, revision] : dump.Of(kinds::kControllerRevision)) {
    if (revision->controller() != nullptr) have_revisions.insert(revision->controller()->uid);
  }
  std::vector<v1::ControllerRevision> revisions;
  for (const auto& [key, set] : dump.Of(kinds::kStatefulSet)) {
    const auto status = Object::Parsed<v1::StatefulSetStatus>(set->status_bytes());
    if (have_revisions.contains(set->uid()) || status.update_revision().empty()) continue;
    if (status.observed_generation() < set->generation()) continue;
    revisions.push_back(RevisionOf(*set, status.update_revision()));
  }
  const auto newest_pods = NewestDaemonPods(dump);
  for (const auto& [key, set] : dump.Of(kinds::kDaemonSet)) {
    const auto status = Object::Parsed<v1::DaemonSetStatus>(set->status_bytes());
    if (have_revisions.contains(set->uid()) || !newest_pods.contains(set->uid())) continue;
    if (status.observed_generation() < set->generation()) continue;
    if (status.updated_number_scheduled() == 0) continue;
    const std::string hash(
        newest_pods.at(set->uid())->labels().Find(kRevisionHashLabel).value_or(""));
    v1::ControllerRevision& revision =
        revisions.emplace_back(RevisionOf(*set, absl::StrCat(key.name, "-", hash)));
    (*revision.mutable_metadata()->mutable_labels())[kRevisionHashLabel] = hash;
  }
  return revisions;
}

}  // namespace pinnace::plan
