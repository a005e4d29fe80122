#include "libs/structural/values/correlation.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

namespace pinnace {

std::string IdentityOf(const Json& value) {
  if (value.is_string()) return absl::StrCat("s", View(value.get_string()));
  return absl::StrCat(value.is_double() ? "d" : "j", WriteJson(value, kCanonicalJson));
}

std::string KeyIdentityOf(const Json& item, const StructuralSchema& list) {
  std::string identity;
  for (const std::string& name : list.list_map_keys) {
    const Json* key = FindMember(item, name);
    const std::string part = key != nullptr ? IdentityOf(*key) : "";
    absl::StrAppend(&identity, part.size(), ":", part);
  }
  return identity;
}

OldItems::OldItems(const Json* old, const StructuralSchema& list) : list_(list) {
  if (old == nullptr || !old->is_array() || list.list_type != StructuralSchema::ListType::kMap) {
    return;
  }
  for (const Json& item : old->get_array()) {
    if (item.is_object()) by_key_.emplace(KeyIdentityOf(item, list), &item);
  }
}

const Json* OldItems::Find(const Json& item) const {
  if (by_key_.empty() || !item.is_object()) return nullptr;
  const auto found = by_key_.find(KeyIdentityOf(item, list_));
  return found != by_key_.end() ? found->second : nullptr;
}

bool IsUnchangedValue(const Json& value, const Json& old, const StructuralSchema& schema) {
  if (value.is_object() && old.is_object()) {
    if (value.get_object().size() != old.get_object().size()) return false;
    return absl::c_all_of(value.get_object(), [&](const boost::json::key_value_pair& member) {
      const StructuralSchema* inner = schema.FindMemberSchema(View(member.key()));
      const Json* old_member = old.get_object().if_contains(member.key());
      return inner != nullptr && old_member != nullptr &&
             IsUnchangedValue(member.value(), *old_member, *inner);
    });
  }
  const bool is_keyed =
      schema.list_type == StructuralSchema::ListType::kMap && schema.items != nullptr;
  if (!is_keyed || !value.is_array() || !old.is_array()) return value == old;
  if (value.get_array().size() != old.get_array().size()) return false;
  const OldItems old_items(&old, schema);
  return absl::c_all_of(value.get_array(), [&](const Json& item) {
    const Json* old_item = old_items.Find(item);
    return old_item != nullptr && IsUnchangedValue(item, *old_item, *schema.items);
  });
}

}  // namespace pinnace
