#include "libs/codec/patch/ownership.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <boost/json.hpp>

#include "libs/codec/object_json.h"
#include "libs/object/kind_set.h"
#include "libs/object/times.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using Subresource = ManagedWrite::Subresource;
using NamedEntry = std::pair<const Manager, Ownership::Entry>;

constexpr char kFieldsType[] = "FieldsV1";

// Kubernetes records no time for a write to the scale.
std::optional<absl::Time> ShownTime(const NamedEntry& entry) {
  return entry.first.subresource == "scale" ? std::nullopt : entry.second.time;
}

// Those that own something, in the order in which they are stored.
std::vector<const NamedEntry*> Sorted(const std::map<Manager, Ownership::Entry>& entries) {
  std::vector<const NamedEntry*> sorted;
  for (const NamedEntry& entry : entries) {
    if (!entry.second.fields.empty()) sorted.push_back(&entry);
  }
  const auto rank = [](const NamedEntry* entry) {
    const absl::Time time = ShownTime(*entry).value_or(absl::UnixEpoch());
    return std::make_tuple(!entry->first.applies, absl::ToUnixSeconds(time));
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const NamedEntry* a, const NamedEntry* b) { return rank(a) < rank(b); });
  return sorted;
}

FieldSet Only(absl::string_view step, FieldSet beneath) {
  FieldSet fields;
  fields.Add(step, std::move(beneath));
  return fields;
}

}  // namespace

Manager Manager::Of(const ManagedWrite& write, bool applies) {
  Manager manager = {.name = write.manager, .applies = applies};
  if (write.subresource == Subresource::kStatus) manager.subresource = "status";
  if (write.subresource == Subresource::kScale) manager.subresource = "scale";
  return manager;
}

std::optional<Ownership> Ownership::Read(const v1::ObjectMeta& metadata) {
  Ownership ownership;
  for (const v1::ManagedFieldsEntry& stored : metadata.managed_fields()) {
    const bool applies = stored.operation() == "Apply";
    std::optional<FieldSet> fields =
        stored.has_fields_v1() ? FieldSet::FromFieldsV1(stored.fields_v1().raw()) : FieldSet();
    if (!fields || (!applies && stored.operation() != "Update") || stored.api_version().empty() ||
        stored.fields_type() != kFieldsType) {
      return std::nullopt;
    }
    Entry& entry = ownership[{stored.manager(), applies, stored.subresource()}];
    entry = {.fields = *std::move(fields)};
    if (stored.has_time()) entry.time = FromTimestamp(stored.time());
  }
  return ownership;
}

void Ownership::Write(const KindVersion& served, v1::ObjectMeta& metadata) const {
  metadata.clear_managed_fields();
  for (const NamedEntry* named : Sorted(entries_)) {
    const auto& [manager, entry] = *named;
    v1::ManagedFieldsEntry& stored = *metadata.add_managed_fields();
    stored.set_manager(manager.name);
    stored.set_operation(manager.applies ? "Apply" : "Update");
    stored.set_api_version(served.ApiVersion());
    if (const auto time = ShownTime(*named)) *stored.mutable_time() = ToTimestamp(*time);
    stored.set_fields_type(kFieldsType);
    stored.mutable_fields_v1()->set_raw(entry.fields.ToFieldsV1());
    stored.set_subresource(manager.subresource);
  }
}

void Ownership::Release(const FieldChanges& changes, const Manager* keeper) {
  for (auto& [manager, entry] : entries_) {
    if (keeper != nullptr && manager == *keeper) continue;
    entry.fields.Subtract(changes.set);
    entry.fields.Subtract(changes.removed);
  }
}

void Ownership::Update(const Manager& manager, FieldChanges changes, absl::Time time) {
  Release(changes);
  if (!changes.set.empty()) {
    Entry& entry = entries_[manager];
    entry.fields.Add(std::move(changes.set));
    entry.time = time;
  }
  if (entries_.size() > kMaxUpdaters) FoldOldUpdaters();
}

void Ownership::FoldOldUpdaters() {
  const Manager ancient = {.name = "ancient-changes"};
  std::vector<Manager> updaters;
  for (const NamedEntry* entry : Sorted(entries_)) {
    if (!entry->first.applies) updaters.push_back(entry->first);
  }
  if (updaters.size() <= kMaxUpdaters) return;
  std::erase(updaters, ancient);
  Entry& folded = entries_[ancient];
  for (size_t i = 0; updaters.size() - i >= kMaxUpdaters; ++i) {
    Entry oldest = std::move(entries_.extract(updaters[i]).mapped());
    folded.fields.Add(std::move(oldest.fields));
    folded.time = oldest.time;
  }
}

void KeepOwnable(const KindVersion& served, Subresource subresource, FieldSet& fields) {
  if (subresource == Subresource::kScale) {
    fields = Only("f:spec", Only("f:replicas", fields.Take("f:spec").Take("f:replicas")));
    return;
  }
  if (served.HasStatusSubresource()) {
    fields.Take(subresource == Subresource::kStatus ? "f:spec" : "f:status");
  }
  fields.Take("f:apiVersion");
  fields.Take("f:kind");
  FieldSet metadata = fields.Take("f:metadata");
  metadata.set_has_self(false);
  for (absl::string_view step :
       {"f:name", "f:namespace", "f:uid", "f:selfLink", "f:creationTimestamp", "f:generation",
        "f:resourceVersion", "f:managedFields"}) {
    metadata.Take(step);
  }
  // These two kinds keep more than their spec from a write to the status.
  if (subresource == Subresource::kStatus) {
    if (&served.kind == &kinds::kDeployment) metadata.Take("f:labels");
    if (&served.kind == &kinds::kPod) metadata.Take("f:ownerReferences");
  }
  fields.Add("f:metadata", std::move(metadata));
}

Json JsonWithoutOwnership(const Message& object) {
  Json json = ToJson(object);
  if (Json* metadata = json.get_object().if_contains("metadata")) {
    metadata->get_object().erase("managedFields");
  }
  return json;
}

const Json& BlankObject(const Kind& kind) {
  static const auto* const blanks = [] {
    auto* all = new absl::flat_hash_map<const Kind*, Json>();
    for (const Kind* each : BuiltInKinds()) all->emplace(each, ToJson(each->prototype()));
    return all;
  }();
  return blanks->at(&kind);
}

}  // namespace pinnace
