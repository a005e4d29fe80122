#include "libs/structural/rules/list_view.h"

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/cel/collections.h"
#include "libs/cel/compare.h"
#include "libs/cel/escaping.h"
#include "libs/cel/functions/standard/conversions.h"
#include "libs/cel/json_view.h"
#include "libs/structural/rules/schema_view.h"

namespace pinnace {
namespace {

using ListType = StructuralSchema::ListType;

// Appends a text that two scalars share exactly if they are equal and of the same kind. Returns
// false if `value` is not a scalar.
bool AppendScalarKey(cel::Value value, std::string& key) {
  absl::StrAppend(&key, static_cast<int>(value.kind()), ":");
  if (value.is(cel::Kind::kString) || value.is(cel::Kind::kBytes)) {
    absl::StrAppend(&key, value.text().size(), ":", value.text());
  } else if (value.kind() > cel::Kind::kTimestamp) {
    return false;
  } else if (!value.is(cel::Kind::kNull)) {
    absl::StrAppend(&key, cel::ScalarToString(value), ":");
  }
  return true;
}

// The items of a list of an object, or else those that `+` has made of it.
class ListView final : public cel::List {
 public:
  ListView(const boost::json::array& items, const StructuralSchema& schema)
      : json_(&items), schema_(schema) {}
  ListView(absl::Span<const cel::Value> items, const StructuralSchema& schema)
      : values_(items), schema_(schema) {}

  size_t size() const override { return json_ == nullptr ? values_.size() : json_->size(); }
  bool IsZero() const override { return false; }
  bool NeedsIntIndex() const override { return true; }

  cel::Value At(size_t index, cel::Context& context) const override {
    if (json_ == nullptr) return values_[index];
    const StructuralSchema& item = *schema_.items;
    return ViewThroughSchema((*json_)[index], item, item.embedded_resource, context);
  }

  cel::Value Equals(cel::Value other, cel::Context& context) const override {
    if (!other.is(cel::Kind::kList)) return cel::NoSuchOverload();
    if (schema_.list_type == ListType::kAtomic || other.list().size() != size()) {
      return List::Equals(other, context);
    }
    const std::optional<Positions> positions = FindPositions(context);
    if (!positions) return Unkeyed();
    for (const cel::Value item : cel::Items(other.list(), context)) {
      const std::optional<std::string> key = KeyOf(item, context);
      if (!key) return Unkeyed();
      const auto position = positions->find(*key);
      if (position == positions->end()) return cel::Value::Bool(false);
      if (schema_.list_type == ListType::kSet) continue;
      const cel::Value equal = cel::Equal(At(position->second, context), item, context);
      if (!equal.is_true()) return equal;
    }
    return cel::Value::Bool(true);
  }

  cel::Value Plus(const cel::List& other, cel::Context& context) const override {
    if (schema_.list_type == ListType::kAtomic) {
      const cel::Value joined = List::Plus(other, context);
      if (!joined.is(cel::Kind::kList) || &joined.list() == this) return joined;
      return ViewOf(cel::Items(joined.list(), context), context);
    }
    std::optional<Positions> positions = FindPositions(context);
    if (!positions) return Unkeyed();
    std::vector<cel::Value> items = cel::Items(*this, context);
    for (const cel::Value item : cel::Items(other, context)) {
      const std::optional<std::string> key = KeyOf(item, context);
      if (!key) return Unkeyed();
      const auto position = positions->find(*key);
      if (position != positions->end()) {
        items[position->second] = item;
        continue;
      }
      if (schema_.list_type == ListType::kSet) positions->emplace(*key, items.size());
      items.push_back(item);
    }
    return ViewOf(items, context);
  }

 private:
  using Positions = absl::flat_hash_map<std::string, size_t>;

  cel::Value ViewOf(absl::Span<const cel::Value> items, cel::Context& context) const {
    return cel::Value::Of(context.New<ListView>(context.Copy(items), schema_));
  }

  static cel::Value Unkeyed() {
    return cel::Value::Error("an item of a set, or a key of a list of type map, is not a scalar");
  }

  // Returns what identifies an item, or nothing if it has no such key or the context has stopped.
  std::optional<std::string> KeyOf(cel::Value item, cel::Context& context) const {
    std::string key;
    if (schema_.list_type == ListType::kSet && !AppendScalarKey(item, key)) return std::nullopt;
    for (const std::string& name : schema_.list_map_keys) {
      if (!item.is(cel::Kind::kMap)) return std::nullopt;
      // Kubernetes overlooks a key whose name needs escaping.
      if (cel::EscapeName(name).value_or(name) != name) continue;
      const std::optional<cel::Value> part = item.map().Find(cel::Value::String(name), context);
      if (!AppendScalarKey(part.value_or(cel::Value()), key)) return std::nullopt;
    }
    constexpr size_t kWorkOfHashing = 4;
    if (!context.Work(kWorkOfHashing + key.size() / cel::kBytesPerWork)) return std::nullopt;
    return key;
  }

  // Kubernetes knows a set's own items by their JSON, and so finds no timestamp among its strings.
  std::optional<Positions> FindPositions(cel::Context& context) const {
    const bool by_json = schema_.list_type == ListType::kSet && json_ != nullptr;
    Positions positions;
    for (size_t i = 0; i < size(); ++i) {
      const cel::Value item = by_json ? cel::ViewJson((*json_)[i], context) : At(i, context);
      const std::optional<std::string> key = KeyOf(item, context);
      if (!key) return std::nullopt;
      positions[*key] = i;
    }
    return positions;
  }

  const boost::json::array* json_ = nullptr;
  const absl::Span<const cel::Value> values_;
  const StructuralSchema& schema_;
};

}  // namespace

cel::Value ViewList(const boost::json::array& items, const StructuralSchema& schema,
                    cel::Context& context) {
  return cel::Value::Of(context.New<ListView>(items, schema));
}

}  // namespace pinnace
