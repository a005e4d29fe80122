#include "services/api-server/store/filter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/errors.h"

namespace pinnace::api_server {
namespace {

// Returns the values of the kind's indexed field that a selection allows, or none if it allows any.
std::vector<std::string> IndexedValuesOf(const KindVersion& served, const Selection& selection,
                                         const FieldSelector& fields) {
  std::vector<std::string> values = selection.nodes;
  const std::optional<absl::string_view> required = fields.RequiredValue(served.indexed_field.name);
  if (values.empty() && required) values.emplace_back(*required);
  absl::c_sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// Returns the index that is likely to be the narrowest: the field, then a label, then the
// namespace.
Filter::Index ChooseIndex(std::vector<std::string> field_values, const Selector& labels,
                          const std::string& ns) {
  if (!field_values.empty()) return {kFieldIndex, std::move(field_values)};
  for (const Requirement& requirement : labels.requirements()) {
    if (requirement.op == Requirement::Operator::kIn) return {requirement.key, requirement.values};
  }
  if (!ns.empty()) return {kNamespaceIndex, {ns}};
  return {};
}

}  // namespace

absl::StatusOr<Filter> Filter::Parse(const Catalog& catalog, const Selection& selection) {
  const KindVersion* found = catalog.Find(*selection.kind, selection.version);
  if (found == nullptr) return KindNotServedError(*selection.kind, selection.version);
  const KindVersion& served = *found;
  absl::StatusOr<Selector> labels = Selector::Parse(selection.label_selector);
  if (!labels.ok()) return BadRequestError(labels.status().message());
  absl::StatusOr<FieldSelector> fields = FieldSelector::Parse(served, selection.field_selector);
  if (!fields.ok()) return BadRequestError(fields.status().message());

  Filter filter;
  filter.served_ = &served;
  if (served.kind.namespaced) filter.ns_ = selection.ns;
  filter.labels_ = *std::move(labels);
  if (served.custom != nullptr) filter.custom_ = served.custom->shared_from_this();
  filter.version_ = selection.version;
  filter.leaves_fields_to_reader_ = fields->ReadsCustomContent() && !selection.version.empty();
  if (!filter.leaves_fields_to_reader_) filter.fields_ = *std::move(fields);
  filter.index_ =
      ChooseIndex(IndexedValuesOf(served, selection, filter.fields_), filter.labels_, filter.ns_);
  return filter;
}

absl::StatusOr<Filter> Filter::ParseForCustomKinds(const Selection& selection,
                                                   std::vector<const Kind*> except) {
  absl::StatusOr<Selector> labels = Selector::Parse(selection.label_selector);
  if (!labels.ok()) return BadRequestError(labels.status().message());
  Filter filter;
  filter.except_ = std::move(except);
  filter.ns_ = selection.ns;
  filter.labels_ = *std::move(labels);
  return filter;
}

bool Filter::IsServedBy(const Catalog& catalog) const {
  return served_ == nullptr || catalog.Find(served_->kind, version_) != nullptr;
}

bool Filter::Matches(const Object& object) const {
  if (absl::c_linear_search(except_, &object.kind())) return false;
  if (!ns_.empty() && object.ns() != ns_) return false;
  if (index_.name == kFieldIndex &&
      !absl::c_binary_search(index_.values, served_->indexed_field.ValueIn(object))) {
    return false;
  }
  return labels_.Matches(object.labels()) && fields_.Matches(object);
}

std::vector<ObjectPtr> Filter::Select(const ObjectTable& table) const {
  std::vector<ObjectPtr> selected;
  const std::optional<absl::string_view> name = fields_.RequiredValue("metadata.name");
  const bool names_one_object = name && (!ns_.empty() || !kind()->namespaced);
  if (names_one_object) {
    const ObjectPtr& object = table.Find(ns_, *name);
    if (object && Matches(*object)) selected.push_back(object);
    return selected;
  }
  for (auto entry = table.LowerBound(ns_, ""); entry != table.end(); ++entry) {
    const auto& [key, object] = *entry;
    if (!ns_.empty() && key.ns != ns_) break;
    if (Matches(*object)) selected.push_back(object);
  }
  return selected;
}

}  // namespace pinnace::api_server
