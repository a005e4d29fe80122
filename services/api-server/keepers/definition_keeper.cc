#include "services/api-server/keepers/definition_keeper.h"

#include <algorithm>

#include "libs/views/definitions.h"
#include "libs/views/metadata.h"

namespace pinnace::api_server {
namespace {

constexpr absl::Duration kDefinitionCheckPeriod = absl::Seconds(10);
// The core serves other calls between one such group of deletions and the next.
constexpr size_t kDeletionsPerCommit = 500;

}  // namespace

void DefinitionKeeper::OnLoaded() {
  emptying_.clear();
  for (const auto& [key, definition] : store_.objects(kinds::kCustomResourceDefinition)) {
    if (AwaitsCleanup(*definition)) emptying_[definition->key().name] = {};
  }
  CheckAll();
}

void DefinitionKeeper::OnChanges(const std::vector<Change>& changes) {
  if (!store_.loaded()) return;
  bool concerns_cleanup = false;
  for (const Change& change : changes) {
    const Kind& kind = change.object->kind();
    const bool is_definition = &kind == &kinds::kCustomResourceDefinition;
    if (is_definition) OnDefinitionChanged(change);
    concerns_cleanup = concerns_cleanup || is_definition || kind.custom();
  }
  if (concerns_cleanup) GoOnEmptying();
}

void DefinitionKeeper::CheckAll() {
  SettleAgain(names_.AllWaiting());
  for (const SharedCustomKind& custom : catalog_.custom_kinds()) RemoveUnfitLeftOvers(custom->kind);
  for (auto& [definition, last_deleted] : emptying_) last_deleted = {};
  GoOnEmptying();
  next_check_ = executor_.RunAfter(kDefinitionCheckPeriod, [this] { CheckAll(); });
}

void DefinitionKeeper::OnDefinitionChanged(const Change& change) {
  const std::string name(change.object->name());
  if (!change.removed && AwaitsCleanup(*change.object)) {
    const bool has_begun = emptying_.try_emplace(name).second;
    if (has_begun) SettleAgain({name});
  } else {
    emptying_.erase(name);
  }
  if (const CustomKind* custom = catalog_.FindCustom(name)) RemoveUnfitLeftOvers(custom->kind);
  // A definition's name is its plural, a dot and its group. A new one frees no name.
  if (change.before) SettleAgain(names_.WaitingIn(name.substr(name.find('.') + 1)));
}

void DefinitionKeeper::SettleAgain(const std::vector<std::string>& definitions) {
  // Any write to a definition settles its status anew, and stores nothing if that stays as it is.
  std::vector<Write> writes;
  for (const std::string& name : definitions) {
    const ObjectPtr definition = store_.Latest(kinds::kCustomResourceDefinition, "", name);
    if (!definition) continue;
    writes.push_back(
        Write::ToSetStatus(*definition, ParseWithoutSchemas(definition->bytes()).status()));
  }
  Stage(std::move(writes));
}

void DefinitionKeeper::RemoveUnfitLeftOvers(const Kind& defined) {
  for (const auto& [kind, table] : store_.tables()) {
    if (&kind == &defined || kind.plural != defined.plural || kind.group != defined.group) continue;
    for (const auto& [key, object] : table) {
      if (ObjectPtr latest = store_.Latest(kind, key.ns, key.name)) {
        store_.Remove(std::move(latest));
      }
    }
  }
}

void DefinitionKeeper::GoOnEmptying() {
  for (auto& [name, last_deleted] : emptying_) {
    const CustomKind* custom = catalog_.FindCustom(name);
    if (custom == nullptr || store_.objects(custom->kind).empty()) {
      RemoveCleanupFinalizer(name);
    } else {
      DeleteSomeObjects(custom->kind, last_deleted);
    }
  }
}

void DefinitionKeeper::DeleteSomeObjects(const Kind& kind, ObjectKey& last_deleted) {
  const ObjectTable& objects = store_.objects(kind);
  std::vector<Write> writes;
  for (auto entry = objects.LowerBound(last_deleted.ns, last_deleted.name);
       entry != objects.end() && writes.size() < kDeletionsPerCommit; ++entry) {
    const Object& object = *entry->second;
    last_deleted = object.key();
    const ObjectPtr latest = store_.Latest(kind, object.ns(), object.name());
    if (latest && !latest->terminating()) writes.push_back(Write::ToDelete(object));
  }
  Stage(std::move(writes));
}

void DefinitionKeeper::RemoveCleanupFinalizer(const std::string& definition) {
  const Kind& kind = kinds::kCustomResourceDefinition;
  const ObjectPtr latest = store_.Latest(kind, "", definition);
  // If a change to the definition is pending, the keeper looks again once that is durable.
  if (!latest || latest != store_.objects(kind).Find("", definition)) return;
  auto metadata = Object::Parsed<v1::ObjectMeta>(latest->metadata_bytes());
  auto& finalizers = *metadata.mutable_finalizers();
  finalizers.erase(std::remove(finalizers.begin(), finalizers.end(), kCleanupFinalizer),
                   finalizers.end());
  Stage({{.kind = &kind,
          .key = latest->key(),
          .action = Write::Update{WithMetadata(*latest, metadata)}}});
}

void DefinitionKeeper::Stage(std::vector<Write> writes) {
  if (writes.empty()) return;
  stage_(std::move(writes)).IgnoreError();  // The next check tries again.
}

}  // namespace pinnace::api_server
