#include "libs/schema/schema.h"

#include <utility>

namespace pinnace {

SharedSchema Schema::Scalar(ValueType type) {
  auto scalar = std::make_shared<Schema>();
  scalar->type_ = type;
  return scalar;
}

SharedSchema Schema::List(SharedSchema items, ListType list_type, std::vector<std::string> keys) {
  auto list = std::make_shared<Schema>();
  list->type_ = ValueType::kList;
  list->atomic_ = list_type == ListType::kAtomic;
  list->items_ = std::move(items);
  list->list_type_ = list_type;
  list->list_keys_ = std::move(keys);
  return list;
}

SharedSchema Schema::Map(SharedSchema values, MapType map_type) {
  auto map = std::make_shared<Schema>();
  map->type_ = ValueType::kMap;
  map->atomic_ = map_type == MapType::kAtomic;
  map->items_ = std::move(values);
  return map;
}

std::shared_ptr<Schema> Schema::Object(ObjectOptions options, std::vector<FieldSchema> fields) {
  auto object = std::make_shared<Schema>();
  object->type_ = ValueType::kObject;
  object->atomic_ = options.map_type == MapType::kAtomic;
  object->name_ = std::move(options.name);
  object->api_version_ = std::move(options.api_version);
  object->other_members_ = std::move(options.other_members);
  object->takes_any_value_ = options.takes_any_value;
  for (FieldSchema& field : fields) object->AddField(std::move(field));
  return object;
}

const SharedSchema& Schema::Deduced() {
  static const SharedSchema* const kDeduced = [] {
    const std::shared_ptr<Schema> deduced = Object({.takes_any_value = true});
    deduced->other_members_ = deduced;
    return new SharedSchema(deduced);
  }();
  return *kDeduced;
}

void Schema::AddField(FieldSchema field) {
  field_positions_[field.name] = fields_.size();
  fields_.push_back(std::move(field));
}

const FieldSchema* Schema::Find(absl::string_view name) const {
  const auto found = field_positions_.find(name);
  return found == field_positions_.end() ? nullptr : &fields_[found->second];
}

const Schema& Schema::Innermost() const { return items_ != nullptr ? items_->Innermost() : *this; }

}  // namespace pinnace
