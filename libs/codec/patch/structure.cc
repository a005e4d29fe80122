#include "libs/codec/patch/structure.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/patch/list_order.h"

namespace pinnace {
namespace {

using JsonArray = boost::json::array;
using JsonObject = boost::json::object;

// The value of a list key that an item leaves out, or null if it has none.
Json DefaultKey(const FieldSchema& key) {
  if (key.name == "protocol") return "TCP";
  const bool zero_is_a_value = key.always || key.name == "name";
  if (!zero_is_a_value) return nullptr;
  return key.type == ValueType::kString ? Json("") : Json(0);
}

std::string MemberStep(boost::json::string_view name) { return absl::StrCat("f:", View(name)); }

// How the value at one place in an object branches. The default is a leaf.
class Layout {
 public:
  Layout() = default;
  explicit Layout(const Schema* message)
      : message_(message != nullptr && !message->atomic() ? message : nullptr) {}

  // Each is null if `value` is, or does not branch in that way.
  const JsonObject* Members(const Json* value) const {
    const bool branches = message_ != nullptr || Holds(Shape::kMap);
    return branches && value != nullptr ? value->if_object() : nullptr;
  }
  const JsonArray* Items(const Json* value) const {
    return Holds(Shape::kList) && value != nullptr ? value->if_array() : nullptr;
  }
  bool HasBranches(const Json* value) const {
    if (const JsonObject* members = Members(value)) return !members->empty();
    const JsonArray* items = Items(value);
    return items != nullptr && !items->empty();
  }
  bool is_map() const { return Holds(Shape::kMap); }

  Layout Item() const { return Layout(collection_->message); }
  Layout Member(boost::json::string_view name) const {
    if (is_map()) return Item();
    const FieldSchema* field = message_->Find(View(name));
    Layout layout;
    if (field == nullptr || field->atomic) return layout;
    if (field->shape == Shape::kSingle) return Layout(field->message);
    layout.collection_ = field;
    return layout;
  }

  std::string ItemStep(const Json& item) const {
    if (collection_->list_type == ListType::kSet) return "v:" + WriteJson(item, kCanonicalJson);
    JsonObject keys;
    for (const std::string& name : collection_->list_keys) {
      if (const Json* key = FindMember(item, name)) {
        keys.emplace(name, *key);
      } else if (Json key = DefaultKey(*collection_->message->Find(name)); !key.is_null()) {
        keys.emplace(name, std::move(key));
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
  bool Holds(Shape shape) const { return collection_ != nullptr && collection_->shape == shape; }

  const Schema* message_ = nullptr;
  const FieldSchema* collection_ = nullptr;
};

// The first item that has no key or a repeated one, or an empty set.
FieldSet FindBadItem(const Layout& layout, const Json& value) {
  FieldSet bad;
  if (const JsonObject* members = layout.Members(&value)) {
    for (const auto& member : *members) {
      bad.Add(MemberStep(member.key()), FindBadItem(layout.Member(member.key()), member.value()));
      if (!bad.empty()) break;
    }
  } else if (const JsonArray* items = layout.Items(&value)) {
    absl::flat_hash_set<std::string> seen = {"k:{}"};
    for (const Json& item : *items) {
      const std::string step = layout.ItemStep(item);
      const bool distinct = !item.is_null() && seen.insert(step).second;
      bad.Add(step, distinct ? FindBadItem(layout.Item(), item) : FieldSet::Leaf());
      if (!bad.empty()) break;
    }
  }
  return bad;
}

FieldSet Collect(const Layout& layout, const Json& value) {
  FieldSet fields;
  if (const JsonArray* items = layout.Items(&value)) {
    for (const Json& item : *items) {
      const std::string step = layout.ItemStep(item);
      // Items that share a key are owned as one.
      const bool repeated = !fields.Take(step).empty();
      FieldSet beneath = repeated ? FieldSet() : Collect(layout.Item(), item);
      beneath.set_has_self(true);
      fields.Add(step, std::move(beneath));
    }
    return fields;
  }
  if (!layout.HasBranches(&value)) return FieldSet::Leaf();
  for (const auto& member : value.get_object()) {
    FieldSet beneath = Collect(layout.Member(member.key()), member.value());
    if (layout.is_map()) beneath.set_has_self(true);
    fields.Add(MemberStep(member.key()), std::move(beneath));
  }
  return fields;
}

// Either value is null where the object has nothing.
FieldChanges Compare(const Layout& layout, const Json* before, const Json* after);

void AddChanges(FieldChanges& changes, absl::string_view step, FieldChanges beneath) {
  changes.set.Add(step, std::move(beneath.set));
  changes.removed.Add(step, std::move(beneath.removed));
}

void CompareMembers(const Layout& layout, const JsonObject* before, const JsonObject* after,
                    FieldChanges& changes) {
  const auto compare = [&](boost::json::string_view name, const Json* from, const Json* to) {
    if (from != nullptr && to != nullptr && *from == *to) return;
    AddChanges(changes, MemberStep(name), Compare(layout.Member(name), from, to));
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

// The items of two versions of a list that have one key.
struct Namesakes {
  absl::InlinedVector<const Json*, 1> before;
  absl::InlinedVector<const Json*, 1> after;
};

FieldChanges CompareNamesakes(const Layout& layout, const Namesakes& items) {
  const auto only = [](const auto& list) { return list.size() == 1 ? list[0] : nullptr; };
  FieldChanges changes;
  if (only(items.before) != nullptr || only(items.after) != nullptr) {
    changes = Compare(layout, only(items.before), only(items.after));
  }
  // Items that share a key are one leaf.
  if (items.after.size() > 1) {
    changes.set.set_has_self(!std::equal(items.before.begin(), items.before.end(),
                                         items.after.begin(), items.after.end(),
                                         [](const Json* a, const Json* b) { return *a == *b; }));
  } else if (items.before.size() > 1) {
    changes.removed.set_has_self(true);
  }
  return changes;
}

void CompareItems(const Layout& layout, const JsonArray* before, const JsonArray* after,
                  FieldChanges& changes) {
  absl::flat_hash_map<std::string, Namesakes> by_step;
  if (before != nullptr) {
    for (const Json& item : *before) by_step[layout.ItemStep(item)].before.push_back(&item);
  }
  if (after != nullptr) {
    for (const Json& item : *after) by_step[layout.ItemStep(item)].after.push_back(&item);
  }
  for (const auto& [step, items] : by_step) {
    AddChanges(changes, step, CompareNamesakes(layout.Item(), items));
  }
}

FieldChanges Compare(const Layout& layout, const Json* before, const Json* after) {
  FieldChanges changes;
  changes.set.set_has_self(before == nullptr);
  changes.removed.set_has_self(after == nullptr);
  if (layout.HasBranches(before) || layout.HasBranches(after)) {
    CompareMembers(layout, layout.Members(before), layout.Members(after), changes);
    CompareItems(layout, layout.Items(before), layout.Items(after), changes);
  } else if (before != nullptr && after != nullptr) {
    changes.set.set_has_self(*before != *after);
  }
  return changes;
}

void Merge(const Layout& layout, Json& live, const Json& applied) {
  if (!layout.HasBranches(&live)) {
    live = applied;
  } else if (const JsonObject* members = layout.Members(&applied)) {
    for (const auto& member : *members) {
      Merge(layout.Member(member.key()), live.get_object()[member.key()], member.value());
    }
  } else if (const JsonArray* items = layout.Items(&applied)) {
    JsonArray& old = live.get_array();
    JsonArray merged;
    for (const AppliedItem& from : AppliedOrder(layout.ItemSteps(old), layout.ItemSteps(*items))) {
      Json& item = merged.emplace_back(nullptr);
      if (from.live != AppliedItem::kNone) item = std::move(old[from.live]);
      if (from.applied != AppliedItem::kNone) Merge(layout.Item(), item, (*items)[from.applied]);
    }
    live = std::move(merged);
  }
}

void Remove(const Layout& layout, Json& value, const FieldSet& fields) {
  if (!layout.HasBranches(&value)) return;
  // Removes what `fields` names within a branch, and says whether the branch itself stays.
  const auto stays = [&fields](const std::string& step, const Layout& inner, Json& branch) {
    const FieldSet* named = fields.Find(step);
    if (named != nullptr && !named->has_self()) Remove(inner, branch, *named);
    return named == nullptr || !named->has_self();
  };
  if (layout.Members(&value) != nullptr) {
    JsonObject kept;
    for (auto& member : value.get_object()) {
      if (stays(MemberStep(member.key()), layout.Member(member.key()), member.value())) {
        kept.emplace(member.key(), std::move(member.value()));
      }
    }
    value = kept.empty() ? Json() : Json(std::move(kept));
  } else if (layout.Items(&value) != nullptr) {
    JsonArray kept;
    for (Json& item : value.get_array()) {
      if (stays(layout.ItemStep(item), layout.Item(), item)) kept.push_back(std::move(item));
    }
    value = kept.empty() ? Json() : Json(std::move(kept));
  }
}

}  // namespace

absl::Status CheckListKeys(const Schema& schema, const Json& object) {
  const FieldSet bad = FindBadItem(Layout(&schema), object);
  if (bad.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      bad.Paths().front(), ": duplicate entries for key, or none; each item needs its own"));
}

FieldSet FieldsOf(const Schema& schema, const Json& object) {
  FieldSet fields = Collect(Layout(&schema), object);
  fields.set_has_self(false);
  return fields;
}

FieldChanges CompareFields(const Schema& schema, const Json& before, const Json& after) {
  return Compare(Layout(&schema), &before, &after);
}

void MergeFields(const Schema& schema, Json& live, const Json& applied) {
  Merge(Layout(&schema), live, applied);
}

void RemoveFields(const Schema& schema, Json& object, const FieldSet& fields) {
  Remove(Layout(&schema), object, fields);
}

}  // namespace pinnace
