#include "libs/object/custom_kinds.h"

#include <mutex>
#include <string>

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"
#include "libs/object/wire.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {
namespace {

// A Kind, and the text that it points into.
struct InternedKind {
  std::string name;
  std::string group;
  std::string plural;
  Kind kind;
};

const Message& CustomPrototype() { return v1::CustomObject::default_instance(); }

CustomKindNames NamesInCustomObject(absl::string_view bytes) {
  using v1::CustomObject;
  const absl::string_view ns =
      wire::Bytes(bytes, {kMetadataField, v1::ObjectMeta::kNamespaceFieldNumber});
  return {.name = wire::Bytes(bytes, {CustomObject::kKindFieldNumber}),
          .group = GroupOf(wire::Bytes(bytes, {CustomObject::kApiVersionFieldNumber})),
          .plural = wire::Bytes(bytes, {CustomObject::kPluralFieldNumber}),
          .namespaced = !ns.empty()};
}

bool IsComplete(const CustomKindNames& names) {
  return !names.name.empty() && !names.group.empty() && !names.plural.empty();
}

}  // namespace

const Kind& InternCustomKind(const CustomKindNames& names) {
  static std::mutex mutex;
  static auto* const interned = new absl::node_hash_map<std::string, InternedKind>;
  const std::string key =
      absl::StrCat(names.group, "/", names.plural, "/", names.name, names.namespaced ? "/" : "");
  const std::lock_guard lock(mutex);
  const auto [position, is_new] = interned->try_emplace(key);
  InternedKind& entry = position->second;
  if (is_new) {
    entry.name = std::string(names.name);
    entry.group = std::string(names.group);
    entry.plural = std::string(names.plural);
    entry.kind = {.name = entry.name,
                  .group = entry.group,
                  .plural = entry.plural,
                  .namespaced = names.namespaced,
                  .prototype = CustomPrototype};
  }
  return entry.kind;
}

const Kind* FindKindOfCustomObject(absl::string_view bytes) {
  const CustomKindNames names = NamesInCustomObject(bytes);
  return IsComplete(names) ? &InternCustomKind(names) : nullptr;
}

const Kind* FindKindOfStored(absl::string_view qualified_plural, absl::string_view bytes) {
  if (const Kind* kind = BuiltInKinds().FindByQualifiedPlural(qualified_plural)) return kind;
  const CustomKindNames names = NamesInCustomObject(bytes);
  const bool is_custom =
      IsComplete(names) && qualified_plural == absl::StrCat(names.plural, ".", names.group);
  return is_custom ? &InternCustomKind(names) : nullptr;
}

}  // namespace pinnace
