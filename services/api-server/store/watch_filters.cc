#include "services/api-server/store/watch_filters.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"

namespace pinnace::api_server {
namespace {

absl::Status AddFilter(absl::StatusOr<Filter> filter, std::vector<Filter>& filters) {
  if (!filter.ok()) return filter.status();
  filters.push_back(*std::move(filter));
  return absl::OkStatus();
}

absl::Status AddFiltersOfOtherKinds(const Catalog& catalog, Selection selection,
                                    std::vector<const Kind*> named, std::vector<Filter>& filters) {
  if (!selection.field_selector.empty() || !selection.nodes.empty()) {
    return BadRequestError("a selection of all kinds takes only a namespace and a label selector");
  }
  for (const Kind* kind : catalog.built_in_kinds()) {
    if (absl::c_linear_search(named, kind)) continue;
    if (!selection.ns.empty() && !kind->namespaced) continue;
    selection.kind = kind;
    absl::Status status = AddFilter(Filter::Parse(catalog, selection), filters);
    if (!status.ok()) return status;
  }
  std::erase_if(named, [](const Kind* kind) { return kind == nullptr || !kind->custom(); });
  return AddFilter(Filter::ParseForCustomKinds(selection, std::move(named)), filters);
}

}  // namespace

absl::StatusOr<std::vector<Filter>> ParseWatchFilters(const Catalog& catalog,
                                                      const std::vector<Selection>& selections) {
  if (selections.empty()) return BadRequestError("a watch must name at least one kind");
  std::vector<const Kind*> named;
  for (const Selection& selection : selections) {
    if (absl::c_linear_search(named, selection.kind)) {
      const absl::string_view plural = selection.kind != nullptr ? selection.kind->plural : "\"*\"";
      return BadRequestError(absl::StrCat("a watch may name ", plural, " only once"));
    }
    named.push_back(selection.kind);
  }

  std::vector<Filter> filters;
  for (const Selection& selection : selections) {
    const absl::Status status = selection.kind != nullptr
                                    ? AddFilter(Filter::Parse(catalog, selection), filters)
                                    : AddFiltersOfOtherKinds(catalog, selection, named, filters);
    if (!status.ok()) return status;
  }
  return filters;
}

}  // namespace pinnace::api_server
