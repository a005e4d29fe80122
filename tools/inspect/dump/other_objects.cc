#include "tools/inspect/dump/other_objects.h"

#include <utility>

#include "libs/object/well_known.h"

namespace pinnace::inspect {
namespace {

struct OtherKindRow {
  OtherKind kind;
  absl::string_view api_version;
  absl::string_view name;
  bool namespaced = false;
};

constexpr OtherKindRow kOtherKinds[] = {
    {OtherKind::kPersistentVolume, "v1", "PersistentVolume"},
    {OtherKind::kStorageClass, "storage.k8s.io/v1", "StorageClass"},
    {OtherKind::kCsiNode, "storage.k8s.io/v1", "CSINode"},
    {OtherKind::kLimitRange, "v1", "LimitRange", /*namespaced=*/true},
    {OtherKind::kResourceQuota, "v1", "ResourceQuota", /*namespaced=*/true},
    {OtherKind::kRuntimeClass, "node.k8s.io/v1", "RuntimeClass"},
};

}  // namespace

bool OtherObjects::Put(const Json& object) {
  for (const OtherKindRow& row : kOtherKinds) {
    if (StringMember(object, "kind") != row.name) continue;
    if (StringMember(object, "apiVersion") != row.api_version) continue;
    ObjectKey key{.name = std::string(NameOfOther(object))};
    if (row.namespaced) {
      const absl::string_view ns = StringMember(MemberAt(object, {"metadata"}), "namespace");
      key.ns = ns.empty() ? kDefaultNamespace : std::string(ns);
    }
    // Assignment copies the object into storage of its own, so that its whole document need not be
    // kept.
    objects_[row.kind][key] = object;
    return true;
  }
  return false;
}

void OtherObjects::Merge(OtherObjects later) {
  for (auto& [kind, objects] : later.objects_) {
    for (auto& [key, object] : objects) objects_[kind][key] = std::move(object);
  }
}

const Json* OtherObjects::Find(OtherKind kind, absl::string_view name) const {
  const auto objects = objects_.find(kind);
  if (objects == objects_.end()) return nullptr;
  const auto found = objects->second.find({.name = std::string(name)});
  return found == objects->second.end() ? nullptr : &found->second;
}

std::vector<const Json*> OtherObjects::InNamespace(OtherKind kind, absl::string_view ns) const {
  std::vector<const Json*> found;
  const auto objects = objects_.find(kind);
  if (objects == objects_.end()) return found;
  for (auto each = objects->second.lower_bound({.ns = std::string(ns)});
       each != objects->second.end() && each->first.ns == ns; ++each) {
    found.push_back(&each->second);
  }
  return found;
}

const Json& MemberAt(const Json& value, std::initializer_list<absl::string_view> path) {
  static const Json kNull;
  const Json* found = &value;
  for (const absl::string_view key : path) {
    found = FindMember(*found, key);
    if (found == nullptr) return kNull;
  }
  return *found;
}

const boost::json::array& ItemsOf(const Json& list) {
  static const boost::json::array kNoItems;
  return list.is_array() ? list.get_array() : kNoItems;
}

std::map<std::string, std::string> TextMembersOf(const Json& object) {
  std::map<std::string, std::string> members;
  if (!object.is_object()) return members;
  for (const auto& member : object.get_object()) {
    const std::string key(View(member.key()));
    if (member.value().is_string()) members[key] = std::string(View(member.value().get_string()));
    if (member.value().is_number()) members[key] = WriteJson(member.value());
  }
  return members;
}

}  // namespace pinnace::inspect
