#include "libs/codec/patch/ownership.h"

#include <tuple>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>

#include "libs/object/times.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using NamedEntry = std::pair<const Manager, Ownership::Entry>;

constexpr char kFieldsType[] = "FieldsV1";

// Kubernetes records no time for a write to the scale.
std::optional<absl::Time> ShownTime(const NamedEntry& entry) {
  return entry.first.subresource == "scale" ? std::nullopt : entry.second.time;
}

// Returns the entries that own something, in the order in which they are stored.
std::vector<const NamedEntry*> Sorted(const std::map<Manager, Ownership::Entry>& entries) {
  std::vector<const NamedEntry*> sorted;
  for (const NamedEntry& entry : entries) {
    if (!entry.second.fields.empty()) sorted.push_back(&entry);
  }
  const auto rank = [](const NamedEntry* entry) {
    const absl::Time time = ShownTime(*entry).value_or(absl::UnixEpoch());
    return std::make_tuple(!entry->first.applies, absl::ToUnixSeconds(time));
  };
  absl::c_stable_sort(sorted,
                      [&](const NamedEntry* a, const NamedEntry* b) { return rank(a) < rank(b); });
  return sorted;
}

}  // namespace

Manager Manager::Of(const ManagedWrite& write, bool applies) {
  return {.name = write.manager, .applies = applies, .subresource = std::string(write.subresource)};
}

std::optional<Ownership> Ownership::Read(const ManagedKind& kind, const v1::ObjectMeta& metadata) {
  Ownership ownership;
  for (const v1::ManagedFieldsEntry& stored : metadata.managed_fields()) {
    const bool applies = stored.operation() == "Apply";
    std::optional<FieldSet> fields =
        stored.has_fields_v1() ? FieldSet::FromFieldsV1(stored.fields_v1().raw()) : FieldSet();
    const bool is_well_formed = fields.has_value() && (applies || stored.operation() == "Update") &&
                                !stored.api_version().empty() &&
                                stored.fields_type() == kFieldsType;
    if (!is_well_formed) return std::nullopt;
    const bool is_other_version =
        absl::c_linear_search(kind.other_api_versions, stored.api_version());
    const std::string other_version = is_other_version && !applies ? stored.api_version() : "";
    Entry& entry = ownership[{stored.manager(), applies, stored.subresource(), other_version}];
    // A definition may have made a list or a map atomic since its items were recorded.
    if (!is_other_version && kind.is_custom) {
      fields = WithAtomicValuesWhole(kind.schema, *fields);
    }
    entry = {.fields = *std::move(fields),
             .api_version = is_other_version ? stored.api_version() : kind.api_version};
    if (stored.has_time()) entry.time = FromTimestamp(stored.time());
  }
  return ownership;
}

void Ownership::Write(v1::ObjectMeta& metadata) const {
  metadata.clear_managed_fields();
  for (const NamedEntry* named : Sorted(entries_)) {
    const auto& [manager, entry] = *named;
    v1::ManagedFieldsEntry& stored = *metadata.add_managed_fields();
    stored.set_manager(manager.name);
    stored.set_operation(manager.applies ? "Apply" : "Update");
    stored.set_api_version(entry.api_version);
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

void Ownership::Update(const Manager& manager, FieldChanges changes, const std::string& api_version,
                       absl::Time time) {
  Release(changes);
  if (!changes.set.empty()) {
    Entry& entry = entries_[manager];
    entry.fields.Add(std::move(changes.set));
    entry.time = time;
    entry.api_version = api_version;
  }
  if (entries_.size() > kMaxUpdaters) MergeOldUpdaters();
}

void Ownership::MergeOldUpdaters() {
  const Manager ancient = {.name = "ancient-changes"};
  std::vector<Manager> updaters;
  for (const NamedEntry* entry : Sorted(entries_)) {
    if (!entry->first.applies) updaters.push_back(entry->first);
  }
  if (updaters.size() <= kMaxUpdaters) return;
  std::erase(updaters, ancient);
  Entry& merged = entries_[ancient];
  // The merged entry itself counts towards kMaxUpdaters.
  for (size_t i = 0; updaters.size() - i >= kMaxUpdaters; ++i) {
    Entry oldest = std::move(entries_.extract(updaters[i]).mapped());
    merged.fields.Add(std::move(oldest.fields));
    merged.time = oldest.time;
    merged.api_version = std::move(oldest.api_version);
  }
}

}  // namespace pinnace
