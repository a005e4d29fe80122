#include "services/api-server/registry/named_by_pods.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "libs/catalog/field_selector.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/views/pod_references.h"

namespace pinnace::api_server {
namespace {

bool IsReadThroughPods(const Identity& caller, const Kind* kind) {
  return caller.role == Identity::Role::kAgent &&
         (kind == &kinds::kConfigMap || kind == &kinds::kSecret);
}

bool PodNames(const Object& pod, const PodReference& reference) {
  // The search spares parsing most pods.
  return absl::StrContains(pod.spec_bytes(), reference.name) &&
         PodReferences::Of(Object::Parsed<v1::PodSpec>(pod.spec_bytes())).contains(reference);
}

}  // namespace

bool IsNamedByPodsOf(const Identity& caller, const Kind& kind, const ObjectKey& key,
                     const ObjectTable& pods) {
  if (!IsReadThroughPods(caller, &kind)) return false;
  const PodReference reference{&kind, key.name};
  for (auto entry = pods.LowerBound(key.ns, ""); entry != pods.end(); ++entry) {
    if (entry->first.ns != key.ns) break;
    const Object& pod = *entry->second;
    if (std::binary_search(caller.nodes.begin(), caller.nodes.end(), pod.node_name(),
                           std::less<>()) &&
        PodNames(pod, reference)) {
      return true;
    }
  }
  return false;
}

bool IsNamedByPodsOf(const Identity& caller, const Selection& selection, const ObjectTable& pods) {
  if (!IsReadThroughPods(caller, selection.kind)) return false;
  const auto fields = FieldSelector::Parse(BuiltInCatalog().StorageVersionOf(*selection.kind),
                                           selection.field_selector);
  if (!fields.ok()) return false;
  const auto name = fields->RequiredValue("metadata.name");
  // No pod is in the empty namespace, which would select from all.
  return name && IsNamedByPodsOf(caller, *selection.kind, {selection.ns, std::string(*name)}, pods);
}

WatchHandler WhileNamedByPodsOf(const Identity& caller, const ObjectTable& pods,
                                WatchHandler handler) {
  struct Guarded {
    void End(absl::Status why) {
      if (!std::exchange(ended, true)) handler.on_end(std::move(why));
    }

    WatchHandler handler;
    bool ended = false;
  };
  const auto watch = std::make_shared<Guarded>(Guarded{std::move(handler)});
  return {.on_batch =
              [watch, caller, &pods](WatchBatch batch) {
                if (watch->ended) return;
                for (const auto& [type, object] : batch.events) {
                  if (IsReadThroughPods(caller, &object->kind()) &&
                      !IsNamedByPodsOf(caller, object->kind(), object->key(), pods)) {
                    return watch->End(ForbiddenError(object->kind(), object->name(),
                                                     "no pod of this agent's nodes names it now"));
                  }
                }
                watch->handler.on_batch(std::move(batch));
              },
          .on_end = [watch](absl::Status why) { watch->End(std::move(why)); }};
}

}  // namespace pinnace::api_server
