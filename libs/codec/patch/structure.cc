#include "libs/codec/patch/structure.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

#include "libs/codec/patch/list_order.h"

namespace pinnace {
namespace {

using JsonArray = boost::json::array;
using JsonObject = boost::json::object;

// Returns the value of a list key that an item leaves out, or null if the key then has no value.
Json DefaultOfKey(const Schema& item, absl::string_view name) {
  const FieldSchema* key = item.Find(name);
  if (key != nullptr && !key->default_value.is_null()) return key->default_value;
  // An item of a built-in kind with no name counts as having an empty one, even where OpenAPI
  // states no default. The item schemas of custom kinds are anonymous.
  return name == "name" && !item.name().empty() ? Json("") : Json();
}

std::string MemberStep(boost::json::string_view name) { return absl::StrCat("f:", View(name)); }

// How the value at one place in an object branches: into members, into items, or not at all.
class Branching {
 public:
  // Makes a leaf.
  Branching() = default;
  // A value that lies too deep for managedFields to record is a leaf, whatever its schema.
  explicit Branching(const Schema& schema, size_t depth = 1)
      : schema_(schema.atomic() || depth >= FieldSet::kMaxDepth - 1 ? nullptr : &schema),
        depth_(depth) {}

  // Returns the members of `value`, or null if `value` is null or does not branch into members.
  const JsonObject* Members(const Json* value) const {
    const bool has_members = Is(ValueType::kObject) || Is(ValueType::kMap);
    return has_members && value != nullptr ? value->if_object() : nullptr;
  }
  // Returns the items of `value`, or null if `value` is null or does not branch into items.
  const JsonArray* Items(const Json* value) const {
    return Is(ValueType::kList) && value != nullptr ? value->if_array() : nullptr;
  }
  bool HasBranches(const Json* value) const {
    if (const JsonObject* members = Members(value)) return !members->empty();
    const JsonArray* items = Items(value);
    return items != nullptr && !items->empty();
  }
  // Whether the member `name` is a key of a map, and not a field that the schema names.
  bool IsMapKey(boost::json::string_view name) const {
    if (Is(ValueType::kMap)) return true;
    return schema_->other_members() != nullptr && schema_->Find(View(name)) == nullptr;
  }

  Branching Item() const { return Branching(schema_->items(), depth_ + 1); }
  Branching Member(boost::json::string_view name) const {
    if (Is(ValueType::kMap)) return Item();
    const FieldSchema* field = schema_->Find(View(name));
    const Schema* member = field != nullptr ? field->schema.get() : schema_->other_members();
    if (member == nullptr || (field != nullptr && field->atomic)) return {};
    return Branching(*member, depth_ + 1);
  }

  bool is_leaf() const { return schema_ == nullptr; }
  // Returns the branching beneath one step of a FieldSet, or nothing if the schema has no such
  // step.
  std::optional<Branching> Follow(absl::string_view step) const {
    if (!absl::ConsumePrefix(&step, "f:")) {
      return Is(ValueType::kList) ? std::optional(Item()) : std::nullopt;
    }
    const bool is_known = Is(ValueType::kMap) || schema_->other_members() != nullptr ||
                          schema_->Find(step) != nullptr;
    return is_known ? std::optional(Member({step.data(), step.size()})) : std::nullopt;
  }

  // Returns the step of a FieldSet that leads to `item`.
  std::string ItemStep(const Json& item) const {
    if (schema_->list_type() == ListType::kSet) return "v:" + WriteJson(item, kCanonicalJson);
    JsonObject keys;
    for (const std::string& name : schema_->list_keys()) {
      if (const Json* key = FindMember(item, name)) {
        keys.emplace(name, *key);
      } else if (Json fallback = DefaultOfKey(schema_->items(), name); !fallback.is_null()) {
        keys.emplace(name, std::move(fallback));
      }
    }
    return "k:" + WriteJson(std::move(keys), kCanonicalJson);
  }
  std::vector<std::string> ItemSteps(const JsonArray& items) const {
    std::vector<std::string> steps;
    steps.reserve(items.size());
    for (const Json& item : items) steps.push_back(ItemStep(item));
    return steps;
  }

 private:
  bool Is(ValueType type) const { return schema_ != nullptr && schema_->type() == type; }

  const Schema* schema_ = nullptr;  // Null for a leaf.
  size_t depth_ = 0;
};

// Returns the path to the first list item that has no key or a repeated key, or else an empty set.
FieldSet FindBadItem(const Branching& branching, const Json& value) {
  FieldSet bad;
  if (const JsonObject* members = branching.Members(&value)) {
    for (const auto& member : *members) {
      bad.Add(MemberStep(member.key()),
              FindBadItem(branching.Member(member.key()), member.value()));
      if (!bad.empty()) break;
    }
  } else if (const JsonArray* items = branching.Items(&value)) {
    absl::flat_hash_set<std::string> seen = {"k:{}"};  // The step of an item with no key.
    for (const Json& item : *items) {
      const std::string step = branching.ItemStep(item);
      const bool is_bad = item.is_null() || seen.contains(step);
      seen.insert(step);
      bad.Add(step, is_bad ? FieldSet::Leaf() : FindBadItem(branching.Item(), item));
      if (!bad.empty()) break;
    }
  }
  return bad;
}

// Returns the paths beneath `value` that applying it claims.
FieldSet Collect(const Branching& branching, const Json& value) {
  FieldSet fields;
  if (const JsonArray* items = branching.Items(&value)) {
    for (const Json& item : *items) {
      const std::string step = branching.ItemStep(item);
      // Items that share a key are owned as one.
      const bool repeated = !fields.Take(step).empty();
      FieldSet beneath = repeated ? FieldSet() : Collect(branching.Item(), item);
      beneath.set_has_self(true);
      fields.Add(step, std::move(beneath));
    }
    return fields;
  }
  if (!branching.HasBranches(&value)) return FieldSet::Leaf();
  for (const auto& member : value.get_object()) {
    FieldSet beneath = Collect(branching.Member(member.key()), member.value());
    if (branching.IsMapKey(member.key())) beneath.set_has_self(true);
    fields.Add(MemberStep(member.key()), std::move(beneath));
  }
  return fields;
}

FieldSet CutAtLeaves(const Branching& branching, const FieldSet& fields) {
  if (branching.is_leaf() && !fields.empty()) return FieldSet::Leaf();
  FieldSet cut;
  cut.set_has_self(fields.has_self());
  for (const auto& [step, beneath] : fields.children()) {
    const std::optional<Branching> next = branching.Follow(step);
    cut.Add(step, next ? CutAtLeaves(*next, beneath) : beneath);
  }
  return cut;
}

// Whether a value gives way to one of another type, as it can where the schema names none.
bool ChangesType(const Json& before, const Json& after) {
  return !before.is_null() && !after.is_null() && before.kind() != after.kind();
}

// Compares two versions of one place in an object. A version that has nothing there is null.
FieldChanges Compare(const Branching& branching, const Json* before, const Json* after);

void AddChanges(FieldChanges& changes, absl::string_view step, FieldChanges beneath) {
  changes.set.Add(step, std::move(beneath.set));
  changes.removed.Add(step, std::move(beneath.removed));
}

void CompareMembers(const Branching& branching, const JsonObject* before, const JsonObject* after,
                    FieldChanges& changes) {
  const auto compare = [&](boost::json::string_view name, const Json* from, const Json* to) {
    if (from != nullptr && to != nullptr && *from == *to) return;
    AddChanges(changes, MemberStep(name), Compare(branching.Member(name), from, to));
  };
  if (after != nullptr) {
    for (const auto& member : *after) {
      compare(member.key(), before != nullptr ? before->if_contains(member.key()) : nullptr,
              &member.value());
    }
  }
  if (before == nullptr) return;
  for (const auto& member : *before) {
    if (after == nullptr || !after->contains(member.key())) {
      compare(member.key(), &member.value(), nullptr);
    }
  }
}

// The items of two versions of a list that have the same key.
struct SameKeyItems {
  absl::InlinedVector<const Json*, 1> before;
  absl::InlinedVector<const Json*, 1> after;
};

FieldChanges CompareSameKeyItems(const Branching& branching, const SameKeyItems& items) {
  const Json* sole_before = items.before.size() == 1 ? items.before[0] : nullptr;
  const Json* sole_after = items.after.size() == 1 ? items.after[0] : nullptr;
  FieldChanges changes;
  if (sole_before != nullptr || sole_after != nullptr) {
    changes = Compare(branching, sole_before, sole_after);
  }
  // Items that share a key are one leaf.
  if (items.after.size() > 1) {
    const auto same_value = [](const Json* a, const Json* b) { return *a == *b; };
    changes.set.set_has_self(!absl::c_equal(items.before, items.after, same_value));
  } else if (items.before.size() > 1) {
    changes.removed.set_has_self(true);
  }
  return changes;
}

void CompareItems(const Branching& branching, const JsonArray* before, const JsonArray* after,
                  FieldChanges& changes) {
  absl::flat_hash_map<std::string, SameKeyItems> by_step;
  if (before != nullptr) {
    for (const Json& item : *before) by_step[branching.ItemStep(item)].before.push_back(&item);
  }
  if (after != nullptr) {
    for (const Json& item : *after) by_step[branching.ItemStep(item)].after.push_back(&item);
  }
  for (const auto& [step, items] : by_step) {
    AddChanges(changes, step, CompareSameKeyItems(branching.Item(), items));
  }
}

FieldChanges Compare(const Branching& branching, const Json* before, const Json* after) {
  FieldChanges changes;
  changes.set.set_has_self(before == nullptr);
  changes.removed.set_has_self(after == nullptr);
  if (branching.HasBranches(before) || branching.HasBranches(after)) {
    CompareMembers(branching, branching.Members(before), branching.Members(after), changes);
    CompareItems(branching, branching.Items(before), branching.Items(after), changes);
    if (before != nullptr && after != nullptr && ChangesType(*before, *after)) {
      changes.set.set_has_self(true);
    }
  } else if (before != nullptr && after != nullptr) {
    changes.set.set_has_self(*before != *after);
  }
  return changes;
}

void Merge(const Branching& branching, Json& live, const Json& applied) {
  if (!branching.HasBranches(&live) || ChangesType(live, applied)) {
    live = applied;
  } else if (const JsonObject* members = branching.Members(&applied)) {
    for (const auto& member : *members) {
      Merge(branching.Member(member.key()), live.get_object()[member.key()], member.value());
    }
  } else if (const JsonArray* items = branching.Items(&applied)) {
    JsonArray& old = live.get_array();
    JsonArray merged;
    for (const AppliedItem& from :
         AppliedOrder(branching.ItemSteps(old), branching.ItemSteps(*items))) {
      Json& item = merged.emplace_back(nullptr);
      if (from.live != AppliedItem::kNone) item = std::move(old[from.live]);
      if (from.applied != AppliedItem::kNone) Merge(branching.Item(), item, (*items)[from.applied]);
    }
    live = std::move(merged);
  }
}

void Remove(const Branching& branching, Json& value, const FieldSet& fields) {
  if (!branching.HasBranches(&value)) return;
  // Removes what `fields` names within a branch, and says whether the branch itself stays.
  const auto prune = [&fields](const std::string& step, const Branching& inner, Json& branch) {
    const FieldSet* named = fields.Find(step);
    if (named == nullptr) return true;
    if (named->has_self()) return false;
    Remove(inner, branch, *named);
    return true;
  };
  if (branching.Members(&value) != nullptr) {
    JsonObject kept;
    for (auto& member : value.get_object()) {
      const bool stays =
          prune(MemberStep(member.key()), branching.Member(member.key()), member.value());
      if (stays) kept.emplace(member.key(), std::move(member.value()));
    }
    value = kept.empty() ? Json() : Json(std::move(kept));
  } else if (branching.Items(&value) != nullptr) {
    JsonArray kept;
    for (Json& item : value.get_array()) {
      const bool stays = prune(branching.ItemStep(item), branching.Item(), item);
      if (stays) kept.push_back(std::move(item));
    }
    value = kept.empty() ? Json() : Json(std::move(kept));
  }
}

}  // namespace

absl::Status CheckListKeys(const Schema& schema, const Json& object) {
  const FieldSet bad = FindBadItem(Branching(schema), object);
  if (bad.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      bad.Paths().front(), ": duplicate entries for key, or none; each item needs its own"));
}

FieldSet FieldsOf(const Schema& schema, const Json& object) {
  FieldSet fields = Collect(Branching(schema), object);
  fields.set_has_self(false);
  return fields;
}

FieldSet WithAtomicValuesWhole(const Schema& schema, const FieldSet& fields) {
  return CutAtLeaves(Branching(schema), fields);
}

FieldChanges CompareFields(const Schema& schema, const Json& before, const Json& after) {
  return Compare(Branching(schema), &before, &after);
}

void MergeFields(const Schema& schema, Json& live, const Json& applied) {
  Merge(Branching(schema), live, applied);
}

void RemoveFields(const Schema& schema, Json& object, const FieldSet& fields) {
  Remove(Branching(schema), object, fields);
}

}  // namespace pinnace
