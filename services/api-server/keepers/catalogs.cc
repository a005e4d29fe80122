#include "services/api-server/keepers/catalogs.h"

#include <memory>
#include <utility>

#include "libs/kinds/custom/serve_definition.h"
#include "libs/views/definitions.h"

namespace pinnace::api_server {
namespace {

bool IsDefinition(const Object& object) {
  return &object.kind() == &kinds::kCustomResourceDefinition;
}

// Makes `catalog` serve the definition `name` as `definition` has it, which is null if it is gone.
void FollowDefinition(absl::string_view name, const ObjectPtr& definition, Catalog& catalog) {
  const bool is_served =
      definition && KindEstablishedBy(ParseWithoutSchemas(definition->bytes())) != nullptr;
  if (SharedCustomKind custom = is_served ? ServeDefinition(definition) : nullptr) {
    catalog.Put(std::move(custom));
  } else {
    catalog.Remove(name);
  }
}

}  // namespace

Catalogs::Catalogs(const Catalog& built_in)
    : built_in_(built_in), latest_(built_in), durable_(built_in) {
  Publish();
}

SharedCatalog Catalogs::Published() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

void Catalogs::OnLoaded(const Store& store) {
  latest_ = built_in_;
  for (const auto& [key, definition] : store.objects(kinds::kCustomResourceDefinition)) {
    FollowDefinition(key.name, definition, latest_);
  }
  durable_ = latest_;
  Publish();
}

void Catalogs::OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& changed = after ? *after : *before;
  if (IsDefinition(changed)) FollowDefinition(changed.name(), after, latest_);
}

void Catalogs::OnChanges(const std::vector<Change>& changes) {
  bool changed = false;
  for (const Change& change : changes) {
    if (!IsDefinition(*change.object)) continue;
    changed = true;
    // The two views share a kind if they can, so that its schemas are compiled once.
    const CustomKind* latest = latest_.FindCustom(change.object->name());
    if (latest != nullptr && latest->definition == change.after()) {
      durable_.Put(latest->shared_from_this());
    } else {
      FollowDefinition(change.object->name(), change.after(), durable_);
    }
  }
  if (changed) Publish();
}

void Catalogs::Publish() {
  // The former copy is destroyed after the lock is released.
  SharedCatalog copy = std::make_shared<const Catalog>(durable_);
  const std::lock_guard lock(mutex_);
  published_.swap(copy);
}

}  // namespace pinnace::api_server
