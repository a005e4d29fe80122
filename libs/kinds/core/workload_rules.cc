#include "libs/kinds/core/workload_rules.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/kinds/core/pod_validation.h"

namespace pinnace {

void ValidateSelectorMatches(const Selector& selector, const v1::PodTemplateSpec& pod_template,
                             FieldErrors& errors) {
  if (selector.Matches(Labels(pod_template.metadata().labels()))) return;
  errors.Invalid(FieldPath("spec.template.metadata.labels"),
                 "`selector` does not match template `labels`; give the template the labels that "
                 "the selector asks for");
}

void ValidateLongRunningTemplate(const v1::PodTemplateSpec& pod_template, FieldErrors& errors) {
  const FieldPath path("spec.template");
  const FieldPath spec = path.Child("spec");
  ValidatePodTemplate(pod_template, path, errors);
  ValidateChoice(pod_template.spec().restart_policy(), {"Always"}, spec.Child("restartPolicy"),
                 errors);
  if (pod_template.spec().has_active_deadline_seconds()) {
    errors.Forbidden(spec.Child("activeDeadlineSeconds"), "replicas have no deadline; use a Job");
  }
}

void ValidateSelectorAndTemplate(const v1::LabelSelector* spec_selector,
                                 const v1::PodTemplateSpec& pod_template, FieldErrors& errors) {
  const FieldPath path("spec.selector");
  if (spec_selector == nullptr) {
    errors.Required(path, "repeat the template's labels under selector.matchLabels");
    errors.Invalid(FieldPath("spec.template.metadata.labels"),
                   "there is no selector to match them");
    ValidateLongRunningTemplate(pod_template, errors);
    return;
  }
  ValidateLabelSelector(*spec_selector, path, errors);
  const absl::StatusOr<Selector> selector = Selector::From(*spec_selector);
  if (!selector.ok()) {
    errors.Invalid(path, "it is not a valid label selector");
    return;
  }
  if (selector->empty()) {
    errors.Invalid(path, "an empty selector would claim every pod; put labels under matchLabels");
  }
  ValidateSelectorMatches(*selector, pod_template, errors);
  ValidateLongRunningTemplate(pod_template, errors);
}

void ValidateStatusPart(int32_t part, absl::string_view field, int32_t whole,
                        absl::string_view whole_field, FieldErrors& errors) {
  const FieldPath status("status");
  if (ValidateNotNegative(part, status.Child(field), errors) && part > whole) {
    errors.Invalid(status.Child(field), part,
                   absl::StrCat("cannot be more than status.", whole_field));
  }
}

std::vector<Column> WithContainerColumns(std::vector<Column> columns) {
  columns.push_back(
      {.name = "Containers", .description = "The containers in its template.", .wide = true});
  columns.push_back(
      {.name = "Images", .description = "The images of those containers.", .wide = true});
  return columns;
}

std::vector<std::string> WithContainerCells(std::vector<std::string> cells,
                                            const v1::PodSpec& pod) {
  std::vector<absl::string_view> names;
  std::vector<absl::string_view> images;
  for (const v1::Container& container : pod.containers()) {
    names.push_back(container.name());
    images.push_back(container.image());
  }
  cells.push_back(absl::StrJoin(names, ","));
  cells.push_back(absl::StrJoin(images, ","));
  return cells;
}

std::vector<Column> WithTemplateColumns(std::vector<Column> columns) {
  columns = WithContainerColumns(std::move(columns));
  columns.push_back(
      {.name = "Selector", .description = "The labels by which it finds its pods.", .wide = true});
  return columns;
}

std::vector<std::string> WithTemplateCells(std::vector<std::string> cells, const v1::PodSpec& pod,
                                           absl::string_view selector) {
  cells = WithContainerCells(std::move(cells), pod);
  cells.push_back(CellOr(selector, kNoneCell));
  return cells;
}

std::string SelectorText(const v1::LabelSelector& selector) {
  const absl::StatusOr<Selector> parsed = Selector::From(selector);
  return parsed.ok() ? parsed->ToString() : "<error>";
}

}  // namespace pinnace
