#include "services/api-server/store/filter.h"

#include <algorithm>
#include <utility>

#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"

namespace pinnace::api_server {
namespace {

// The one that is likely to be narrowest.
Filter::Index ChooseIndex(std::vector<std::string> keys, const Selector& labels,
                          const std::string& ns) {
  if (!keys.empty()) return {kKeyIndex, std::move(keys)};
  for (const Requirement& each : labels.requirements()) {
    if (each.op == Requirement::Operator::kIn) return {each.key, each.values};
  }
  return ns.empty() ? Filter::Index() : Filter::Index{kNamespaceIndex, {ns}};
}

}  // namespace

absl::string_view IndexKeyOf(const Object& object) {
  return &object.kind() == &kinds::kPod ? object.node_name() : object.name();
}

absl::StatusOr<Filter> Filter::Parse(const Selection& selection) {
  const Kind& kind = *selection.kind;
  absl::StatusOr<Selector> labels = Selector::Parse(selection.label_selector);
  if (!labels.ok()) return BadRequestError(labels.status().message());
  absl::StatusOr<FieldSelector> fields =
      FieldSelector::Parse(BuiltInCatalog().StorageVersionOf(kind), selection.field_selector);
  if (!fields.ok()) return BadRequestError(fields.status().message());

  std::vector<std::string> keys = selection.nodes;
  const auto required =
      fields->RequiredValue(&kind == &kinds::kPod ? "spec.nodeName" : "metadata.name");
  if (keys.empty() && required) keys.emplace_back(*required);
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

  Filter filter;
  filter.kind_ = &kind;
  if (kind.namespaced) filter.ns_ = selection.ns;
  filter.labels_ = *std::move(labels);
  filter.fields_ = *std::move(fields);
  filter.index_ = ChooseIndex(std::move(keys), filter.labels_, filter.ns_);
  return filter;
}

bool Filter::Matches(const Object& object) const {
  return (ns_.empty() || object.ns() == ns_) &&
         (index_.name != kKeyIndex ||
          std::binary_search(index_.values.begin(), index_.values.end(), IndexKeyOf(object))) &&
         labels_.Matches(object.labels()) && fields_.Matches(object);
}

std::vector<ObjectPtr> Filter::Select(const ObjectTable& table) const {
  std::vector<ObjectPtr> selected;
  const auto name = fields_.RequiredValue("metadata.name");
  if (name && (!ns_.empty() || !kind_->namespaced)) {
    const ObjectPtr& object = table.Find(ns_, *name);
    if (object && Matches(*object)) selected.push_back(object);
    return selected;
  }
  for (auto entry = table.LowerBound(ns_, ""); entry != table.end(); ++entry) {
    if (!ns_.empty() && entry->first.ns != ns_) break;
    if (Matches(*entry->second)) selected.push_back(entry->second);
  }
  return selected;
}

}  // namespace pinnace::api_server
