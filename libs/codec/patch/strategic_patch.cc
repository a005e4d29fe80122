#include "libs/codec/patch/strategic_patch.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/patch/extent.h"
#include "libs/codec/patch/list_order.h"
#include "libs/codec/patch/patch_errors.h"
#include "libs/object/errors.h"

namespace pinnace {
namespace {

using JsonArray = boost::json::array;
using JsonObject = boost::json::object;
using Keys = std::vector<std::string>;

constexpr char kDirective[] = "$patch";
constexpr char kRetainKeys[] = "$retainKeys";
constexpr absl::string_view kDeleteFromList = "$deleteFromPrimitiveList";
constexpr absl::string_view kSetOrder = "$setElementOrder";

constexpr size_t kMaxDepth = 1'000;
constexpr size_t kMaxValuesMergedAgain = 1'000'000;

bool HasDirective(const Json& value) { return FindMember(value, kDirective) != nullptr; }

bool IsListDirective(absl::string_view name) {
  return absl::StartsWith(name, kDeleteFromList) || absl::StartsWith(name, kSetOrder);
}

absl::Status UnknownDirective(const Json& value) {
  return MistakenPatchError(absl::StrCat("unknown patch type: ", JsonExcerpt(value),
                                         "; $patch must be \"replace\" or \"delete\""));
}

// Returns the LIST in "$directive/LIST".
absl::StatusOr<std::string> ListNamedBy(absl::string_view name, absl::string_view directive) {
  if (name.size() > directive.size() && name[directive.size()] == '/') {
    return std::string(name.substr(directive.size() + 1));
  }
  return BadRequestError(absl::StrCat("write ", Excerpt(name), " as ", directive, "/LIST"));
}

// Returns what a part of the patch becomes when it has nothing to merge with: itself, without its
// nulls and without the objects that hold a $patch directive.
Json WithoutDeletions(const Json& patch) {
  if (const auto* members = patch.if_object()) {
    JsonObject object;
    for (const auto& member : *members) {
      if (member.value().is_null() || HasDirective(member.value())) continue;
      object.emplace(member.key(), WithoutDeletions(member.value()));
    }
    return object;
  }
  if (const auto* items = patch.if_array()) {
    JsonArray array;
    for (const Json& item : *items) {
      if (!HasDirective(item)) array.push_back(WithoutDeletions(item));
    }
    return array;
  }
  return patch;
}

// Returns what identifies a list item: its merge key, or the whole item if the list has no merge
// key.
absl::StatusOr<std::string> KeyOf(const Json& item, absl::string_view merge_key) {
  if (item.is_array()) return MistakenPatchError("lists of lists are not supported");
  if (merge_key.empty() && !item.is_object()) return WriteJson(item);
  if (merge_key.empty()) return MistakenPatchError("cannot merge lists without merge key");
  if (const Json* key = FindMember(item, merge_key)) return WriteJson(*key);
  return MistakenPatchError(absl::StrCat("map: ", JsonExcerpt(item),
                                         " does not contain declared merge key: ", merge_key));
}

absl::StatusOr<Keys> KeysOf(const JsonArray& list, absl::string_view merge_key) {
  Keys keys;
  keys.reserve(list.size());
  for (const Json& item : list) {
    absl::StatusOr<std::string> key = KeyOf(item, merge_key);
    if (!key.ok()) return key.status();
    keys.push_back(*std::move(key));
  }
  return keys;
}

// A list with the key of each item.
struct KeyedList {
  JsonArray items;
  Keys keys;

  void Add(Json item, std::string key) {
    items.push_back(std::move(item));
    keys.push_back(std::move(key));
  }

  template <typename Predicate>
  void RemoveIf(Predicate drop_key) {
    KeyedList kept;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!drop_key(keys[i])) kept.Add(std::move(items[i]), keys[i]);
    }
    *this = std::move(kept);
  }

  void Sort(const Keys& wanted, const Keys& previous) {
    KeyedList sorted;
    for (size_t i : StrategicOrder(keys, wanted, previous)) {
      sorted.Add(std::move(items[i]), keys[i]);
    }
    *this = std::move(sorted);
  }
};

absl::StatusOr<KeyedList> WithKeys(JsonArray items, absl::string_view merge_key) {
  absl::StatusOr<Keys> keys = KeysOf(items, merge_key);
  if (!keys.ok()) return keys.status();
  return KeyedList{std::move(items), *std::move(keys)};
}

// A list in a patch, with its directives set apart from its items.
struct ListPatch {
  std::vector<const Json*> items;
  Keys keys;
  absl::flat_hash_set<std::string> deleted;
  bool replaces = false;
};

absl::StatusOr<ListPatch> ReadListPatch(const JsonArray& list, absl::string_view merge_key) {
  ListPatch patch;
  for (const Json& item : list) {
    const Json* directive = FindMember(item, kDirective);
    if (directive != nullptr && !merge_key.empty() && *directive == "replace") {
      patch.replaces = true;
      continue;
    }
    if (directive != nullptr && *directive != "delete") return UnknownDirective(*directive);
    absl::StatusOr<std::string> key = KeyOf(item, merge_key);
    if (!key.ok()) return key.status();
    if (directive != nullptr) {
      patch.deleted.insert(*std::move(key));
    } else {
      patch.items.push_back(&item);
      patch.keys.push_back(*std::move(key));
    }
  }
  return patch;
}

bool IsSubsequence(const Keys& part, const Keys& whole) {
  auto next = part.begin();
  for (const std::string& key : whole) {
    if (next != part.end() && *next == key) ++next;
  }
  return next == part.end();
}

// Carries out a $retainKeys directive of `patch`, whose value is `names`.
absl::Status RetainKeys(JsonObject& object, const JsonObject& patch, const Json& names) {
  if (!names.is_array()) return BadRequestError("$retainKeys must be a list of names");
  absl::flat_hash_set<absl::string_view> retained;
  for (const Json& name : names.get_array()) {
    if (name.is_string()) retained.insert(View(name.get_string()));
  }
  for (const auto& member : patch) {
    const absl::string_view name = View(member.key());
    if (member.value().is_null() || name == kRetainKeys || IsListDirective(name)) continue;
    if (!retained.contains(name)) {
      return BadRequestError(
          absl::StrCat("the patch sets ", Excerpt(name), ", which its $retainKeys leaves out"));
    }
  }
  for (auto member = object.begin(); member != object.end();) {
    if (retained.contains(View(member->key()))) {
      ++member;
    } else {
      member = object.erase(member);
    }
  }
  return absl::OkStatus();
}

// Carries out a $deleteFromPrimitiveList directive.
absl::Status DeleteScalars(JsonObject& object, absl::string_view directive, const Json& values) {
  const absl::StatusOr<std::string> name = ListNamedBy(directive, kDeleteFromList);
  if (!name.ok()) return name.status();
  Json* target = object.if_contains(*name);
  if (target == nullptr || !target->is_array() || !values.is_array()) return absl::OkStatus();
  const absl::StatusOr<Keys> keys = KeysOf(values.get_array(), /*merge_key=*/"");
  if (!keys.ok()) return keys.status();
  absl::StatusOr<KeyedList> list = WithKeys(std::move(target->get_array()), /*merge_key=*/"");
  if (!list.ok()) return list.status();
  const absl::flat_hash_set<absl::string_view> deleted(keys->begin(), keys->end());
  list->RemoveIf([&](const std::string& key) { return deleted.contains(key); });
  *target = std::move(list->items);
  return absl::OkStatus();
}

// Returns the field `name` of `schema`, or null if either is unknown.
const FieldSchema* FindField(const Schema* schema, absl::string_view name) {
  return schema != nullptr ? schema->Find(name) : nullptr;
}

// Merges one patch into one document, and keeps count of what that costs.
class StrategicMerger {
 public:
  // `schema` is null for JSON that no schema describes.
  absl::Status MergeObject(JsonObject& object, const JsonObject& patch, const Schema* schema) {
    if (const Json* directive = patch.if_contains(kDirective)) {
      if (*directive != "replace" && *directive != "delete") return UnknownDirective(*directive);
      object = *directive == "replace" ? patch : JsonObject();
      object.erase(kDirective);
      return absl::OkStatus();
    }
    if (const Json* names = patch.if_contains(kRetainKeys)) {
      if (absl::Status status = RetainKeys(object, patch, *names); !status.ok()) return status;
    }
    for (const auto& member : patch) {
      const absl::string_view name = View(member.key());
      absl::Status status;
      if (absl::StartsWith(name, kSetOrder)) {
        status = MergeInOrder(object, patch, member, schema);
      } else if (name != kRetainKeys && !IsListDirective(name) && !HasOrderFor(patch, name)) {
        status = MergeMember(object, member, FindField(schema, name));
      }
      if (!status.ok()) return status;
    }
    for (const auto& member : patch) {
      if (!absl::StartsWith(View(member.key()), kDeleteFromList)) continue;
      absl::Status status = DeleteScalars(object, View(member.key()), member.value());
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

 private:
  static bool HasOrderFor(const JsonObject& patch, absl::string_view list_name) {
    return patch.contains(absl::StrCat(kSetOrder, "/", list_name));
  }

  // `field` is null for a member that no schema describes.
  absl::Status MergeMember(JsonObject& object, const boost::json::key_value_pair& member,
                           const FieldSchema* field) {
    const Json& patch = member.value();
    Json* target = object.if_contains(member.key());
    if (patch.is_null() || target == nullptr || target->kind() != patch.kind()) {
      if (patch.is_null() || HasDirective(patch)) {
        object.erase(member.key());
      } else {
        object[member.key()] = WithoutDeletions(patch);
      }
      return absl::OkStatus();
    }
    if (patch.is_object() && (field == nullptr || !field->patch.replace)) {
      const Schema* schema = field != nullptr ? field->schema.get() : nullptr;
      return MergeObject(target->get_object(), patch.get_object(), schema);
    }
    if (patch.is_array() && field != nullptr && field->patch.merge) {
      return MergeList(target->get_array(), patch.get_array(), *field, /*order=*/nullptr);
    }
    *target = patch;
    return absl::OkStatus();
  }

  // Handles a $setElementOrder directive, together with the list that it names.
  absl::Status MergeInOrder(JsonObject& object, const JsonObject& patch,
                            const boost::json::key_value_pair& directive, const Schema* schema) {
    const absl::StatusOr<std::string> name = ListNamedBy(View(directive.key()), kSetOrder);
    if (!name.ok()) return name.status();
    const FieldSchema* field = FindField(schema, *name);
    const Json* changes = patch.if_contains(*name);
    const bool names_a_list = field != nullptr && field->schema->type() == ValueType::kList &&
                              (changes == nullptr || changes->is_array());
    if (!names_a_list || !directive.value().is_array()) {
      return MistakenPatchError(
          absl::StrCat(Excerpt(View(directive.key())), " must be a list, and name one"));
    }
    const absl::StatusOr<Keys> order =
        KeysOf(directive.value().get_array(), field->patch.merge_key);
    if (!order.ok()) return order.status();
    if (changes == nullptr && !object.contains(*name)) return absl::OkStatus();
    Json& target = object[*name];
    if (!target.is_array()) target.emplace_array();
    const JsonArray no_changes;
    return MergeList(target.get_array(), changes != nullptr ? changes->get_array() : no_changes,
                     *field, &*order);
  }

  // `order` holds the keys of the list's $setElementOrder, and is null if the patch has none.
  absl::Status MergeList(JsonArray& target, const JsonArray& changes, const FieldSchema& field,
                         const Keys* order) {
    absl::StatusOr<ListPatch> patch = ReadListPatch(changes, field.patch.merge_key);
    if (!patch.ok()) return patch.status();
    if (order != nullptr && !order->empty() && !IsSubsequence(patch->keys, *order)) {
      return MistakenPatchError(absl::StrCat("the items of ", field.name,
                                             " in the patch must be in ", kSetOrder, "/",
                                             field.name, ", in the same order"));
    }
    absl::StatusOr<KeyedList> list = WithKeys(std::move(target), field.patch.merge_key);
    if (!list.ok()) return list.status();
    const size_t old_size = list->keys.size();
    list->RemoveIf([&](const std::string& key) { return patch->deleted.contains(key); });
    Keys previous = list->keys;

    if (patch->replaces || (!field.patch.merge && !changes.empty())) {
      *list = {};
      for (size_t i = 0; i < patch->items.size(); ++i) list->Add(*patch->items[i], patch->keys[i]);
    } else if (field.patch.merge) {
      if (absl::Status status = MergeItems(*list, *patch, field); !status.ok()) return status;
      // Under an explicit order, Kubernetes lets one new item take the place of each deleted item,
      // as if it had been at the end of the old list.
      Keys refilled(list->keys.begin(), list->keys.begin() + std::min(old_size, list->keys.size()));
      list->Sort(patch->keys, previous);
      previous = std::move(refilled);
    }
    if (order != nullptr) list->Sort(*order, previous);
    target = std::move(list->items);
    return absl::OkStatus();
  }

  // Merges each item of `patch` into the first item of `list` with its key, or else appends it.
  absl::Status MergeItems(KeyedList& list, const ListPatch& patch, const FieldSchema& field) {
    const bool holds_scalars = field.patch.merge_key.empty();
    if (holds_scalars) {
      absl::flat_hash_set<std::string> seen;
      list.RemoveIf([&](const std::string& key) { return !seen.insert(key).second; });
    }
    absl::flat_hash_map<std::string, size_t> positions;
    for (size_t i = 0; i < list.keys.size(); ++i) positions.try_emplace(list.keys[i], i);
    absl::flat_hash_set<size_t> merged_positions;
    for (size_t i = 0; i < patch.items.size(); ++i) {
      const auto [found, is_new] = positions.try_emplace(patch.keys[i], list.keys.size());
      if (is_new) list.Add(*patch.items[i], patch.keys[i]);
      if (is_new || holds_scalars) continue;
      const size_t position = found->second;
      Json& item = list.items[position];
      if (!merged_positions.insert(position).second) values_merged_again_ += ExtentOf(item).values;
      if (values_merged_again_ > kMaxValuesMergedAgain) {
        return UnprocessablePatchError(
            absl::StrCat("the patch repeats items of ", field.name, " too often; name each once"));
      }
      absl::Status status =
          MergeObject(item.get_object(), patch.items[i]->get_object(), &field.schema->Innermost());
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  // The total size of the items that the patch has merged into for a second time, or more often.
  size_t values_merged_again_ = 0;
};

}  // namespace

absl::StatusOr<Json> ApplyStrategicPatch(const Schema& schema, Json document, const Json& patch) {
  if (!patch.is_object()) return BadRequestError("a strategic merge patch must be a JSON object");
  if (ExtentOf(patch).depth > kMaxDepth) {
    return BadRequestError(absl::StrCat("a patch may nest at most ", kMaxDepth, " deep"));
  }
  if (!document.is_object()) document.emplace_object();
  absl::Status status =
      StrategicMerger().MergeObject(document.get_object(), patch.get_object(), &schema);
  if (!status.ok()) return status;
  return document;
}

}  // namespace pinnace
