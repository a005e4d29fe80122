#include "libs/kinds/core/workload_rules.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/kinds/core/pod_validation.h"

namespace pinnace {

void ValidateSelects(const Selector& selector, const v1::PodTemplateSpec& pod_template,
                     FieldErrors& errors) {
  if (selector.Matches(Labels(pod_template.metadata().labels()))) return;
  errors.Invalid(FieldPath("spec.template.metadata.labels"),
                 "`selector` does not match template `labels`; give the template the labels that "
                 "the selector asks for");
}

void ValidateLastingTemplate(const v1::PodTemplateSpec& pod_template, FieldErrors& errors) {
  const FieldPath path("spec.template");
  const FieldPath spec = path.Child("spec");
  ValidatePodTemplate(pod_template, path, errors);
  ValidateChoice(pod_template.spec().restart_policy(), {"Always"}, spec.Child("restartPolicy"),
                 errors);
  if (pod_template.spec().has_active_deadline_seconds()) {
    errors.Forbidden(spec.Child("activeDeadlineSeconds"), "replicas have no deadline; use a Job");
  }
}

void ValidateSelectorAndTemplate(const v1::LabelSelector* stated,
                                 const v1::PodTemplateSpec& pod_template, FieldErrors& errors) {
  const FieldPath path("spec.selector");
  if (stated == nullptr) {
    errors.Required(path, "repeat the template's labels under selector.matchLabels");
    errors.Invalid(FieldPath("spec.template.metadata.labels"),
                   "there is no selector to match them");
    return ValidateLastingTemplate(pod_template, errors);
  }
  ValidateLabelSelector(*stated, path, errors);
  const absl::StatusOr<Selector> selector = Selector::From(*stated);
  if (!selector.ok()) return errors.Invalid(path, "it is not a valid label selector");
  if (selector->empty()) {
    errors.Invalid(path, "an empty selector would claim every pod; put labels under matchLabels");
  }
  ValidateSelects(*selector, pod_template, errors);
  ValidateLastingTemplate(pod_template, errors);
}

void ValidateStatusPart(int32_t part, absl::string_view field, int32_t whole, absl::string_view of,
                        FieldErrors& errors) {
  const FieldPath status("status");
  if (ValidateNotNegative(part, status.Child(field), errors) && part > whole) {
    errors.Invalid(status.Child(field), part, absl::StrCat("cannot be more than status.", of));
  }
}

std::vector<Column> WithTemplateColumns(std::vector<Column> columns) {
  columns.insert(
      columns.end(),
      {{.name = "Containers", .description = "The containers in its template.", .wide = true},
       {.name = "Images", .description = "The images of those containers.", .wide = true},
       {.name = "Selector",
        .description = "The labels by which it finds its pods.",
        .wide = true}});
  return columns;
}

std::vector<std::string> WithTemplateCells(std::vector<std::string> cells, const v1::PodSpec& pod,
                                           absl::string_view selector) {
  for (const auto field : {&v1::Container::name, &v1::Container::image}) {
    cells.push_back(absl::StrJoin(pod.containers(), ",", [&](std::string* out, const auto& each) {
      out->append((each.*field)());
    }));
  }
  cells.push_back(CellOr(selector, kNoneCell));
  return cells;
}

std::string SelectorText(const v1::LabelSelector& selector) {
  const absl::StatusOr<Selector> parsed = Selector::From(selector);
  return parsed.ok() ? parsed->ToString() : "<error>";
}

}  // namespace pinnace
