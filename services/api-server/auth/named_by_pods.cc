#include "services/api-server/auth/named_by_pods.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "libs/catalog/field_selector.h"
#include "libs/object/errors.h"
#include "libs/views/pod_references.h"
#include "services/api-server/auth/grants.h"

namespace pinnace::api_server {
namespace {

// Whether the caller's right to read `kind` depends on what its pods name.
bool IsReadThroughPods(const Identity& caller, const Kind& kind) {
  return absl::c_any_of(BuiltInGrants(), [&](const Grant& grant) {
    return grant.scope == Grant::Scope::kNamedByPods && grant.AppliesTo(caller, kind);
  });
}

bool PodNames(const Object& pod, const PodReference& reference) {
  // Searching the bytes first avoids parsing most pods.
  if (!absl::StrContains(pod.spec_bytes(), reference.name)) return false;
  return PodReferences::Of(Object::Parsed<v1::PodSpec>(pod.spec_bytes())).contains(reference);
}

// Passes an agent's watch on to its handler, until the agent may no longer see an event.
class GuardedWatch {
 public:
  GuardedWatch(Identity caller, const ObjectTable& pods, WatchHandler handler)
      : caller_(std::move(caller)), pods_(pods), handler_(std::move(handler)) {}

  void OnBatch(WatchBatch batch) {
    if (ended_) return;
    if (absl::Status status = CheckEvents(batch); !status.ok()) {
      End(std::move(status));
      return;
    }
    handler_.on_batch(std::move(batch));
  }

  void End(absl::Status why) {
    if (ended_) return;
    ended_ = true;
    handler_.on_end(std::move(why));
  }

 private:
  absl::Status CheckEvents(const WatchBatch& batch) const {
    // The last kind that needed no check. It saves a search of the grants for each event.
    const Kind* unguarded_kind = nullptr;
    for (const auto& [type, object] : batch.events) {
      const Kind& kind = object->kind();
      if (&kind == unguarded_kind) continue;
      if (!IsReadThroughPods(caller_, kind)) {
        unguarded_kind = &kind;
      } else if (!IsNamedByPodsOf(caller_, kind, object->key(), pods_)) {
        return ForbiddenError(kind, object->name(), "no pod of this agent's nodes names it now");
      }
    }
    return absl::OkStatus();
  }

  const Identity caller_;
  const ObjectTable& pods_;
  WatchHandler handler_;
  bool ended_ = false;  // Whether the handler's on_end has been called.
};

}  // namespace

bool IsNamedByPodsOf(const Identity& caller, const Kind& kind, const ObjectKey& key,
                     const ObjectTable& pods) {
  if (!IsReadThroughPods(caller, kind)) return false;
  const PodReference reference{&kind, key.name};
  for (auto entry = pods.LowerBound(key.ns, ""); entry != pods.end(); ++entry) {
    const Object& pod = *entry->second;
    if (pod.ns() != key.ns) break;
    if (HostsNode(caller, pod.node_name()) && PodNames(pod, reference)) return true;
  }
  return false;
}

bool SelectsObjectNamedByPodsOf(const Identity& caller, const Selection& selection,
                                const Catalog& catalog, const ObjectTable& pods) {
  if (selection.kind == nullptr || !IsReadThroughPods(caller, *selection.kind)) return false;
  const absl::StatusOr<FieldSelector> fields =
      FieldSelector::Parse(catalog.StorageVersionOf(*selection.kind), selection.field_selector);
  if (!fields.ok()) return false;
  const std::optional<absl::string_view> name = fields->RequiredValue("metadata.name");
  if (!name) return false;
  // The empty namespace would select from all namespaces, but no pod is in it.
  return IsNamedByPodsOf(caller, *selection.kind, {selection.ns, std::string(*name)}, pods);
}

WatchHandler WhileNamedByPodsOf(const Identity& caller, const ObjectTable& pods,
                                WatchHandler handler) {
  const auto watch = std::make_shared<GuardedWatch>(caller, pods, std::move(handler));
  return {.on_batch = [watch](WatchBatch batch) { watch->OnBatch(std::move(batch)); },
          .on_end = [watch](absl::Status why) { watch->End(std::move(why)); }};
}

}  // namespace pinnace::api_server
