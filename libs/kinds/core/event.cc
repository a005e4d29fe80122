#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/checks/checks.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/event.pb.h"

namespace pinnace {
namespace {

constexpr size_t kMaxEventWordBytes = 128;
constexpr size_t kMaxEventMessageBytes = 1024;

// Whether an event is in a namespace that suits its involved object. The rules are looser for an
// event of the newer style, which has an eventTime.
bool IsInSuitableNamespace(const v1::Event& event) {
  const std::string& event_namespace = event.metadata().namespace_();
  const std::string& object_namespace = event.involved_object().namespace_();
  const bool is_new_style = event.has_event_time();
  if (object_namespace.empty()) {
    return event_namespace == kDefaultNamespace ||
           (is_new_style && event_namespace == kSystemNamespace);
  }
  return is_new_style || event_namespace == object_namespace;
}

void ValidateEventNamespace(const v1::Event& event, FieldErrors& errors) {
  if (IsInSuitableNamespace(event)) return;
  errors.Invalid(FieldPath("involvedObject.namespace"), event.involved_object().namespace_(),
                 "an event belongs in its object's namespace, or in default if that has none");
}

// Validates an event of the newer style, which has an eventTime and must say who did what.
void ValidateNewStyleEvent(const v1::Event& event, FieldErrors& errors) {
  const auto validate_length = [&](const std::string& text, absl::string_view field, size_t max) {
    if (text.size() > max) {
      errors.Invalid(FieldPath(field), absl::StrCat("may take at most ", max, " bytes"));
    }
  };
  const auto validate_word = [&](const std::string& text, absl::string_view field) {
    ValidatePresent(text, FieldPath(field), errors);
    validate_length(text, field, kMaxEventWordBytes);
  };
  ValidateRequiredText(event.reporting_component(), CheckLabelKey, FieldPath("reportingComponent"),
                       errors);
  validate_word(event.reporting_instance(), "reportingInstance");
  validate_word(event.action(), "action");
  validate_word(event.reason(), "reason");
  validate_length(event.message(), "message", kMaxEventMessageBytes);
}

std::string ObjectCell(const v1::ObjectReference& object) {
  const std::string kind = absl::AsciiStrToLower(object.kind());
  return object.name().empty() ? kind : absl::StrCat(kind, "/", object.name());
}

std::string SourceCell(const v1::Event& event) {
  const std::string component = CellOr(event.source().component(), event.reporting_component());
  const std::string instance = CellOr(event.source().host(), event.reporting_instance());
  return instance.empty() ? component : absl::StrCat(component, ", ", instance);
}

class EventRules final : public TypedRules<v1::Event> {
  bool CreatesOnUpdate() const override { return true; }

  void Validate(const v1::Event& event, FieldErrors& errors) const override {
    ValidateMetadata(event.metadata(), Scope::kNamespace, CheckPathSegment, errors,
                     FinalizerDomain::kOptional);
    ValidateEventNamespace(event, errors);
    if (event.has_event_time()) ValidateNewStyleEvent(event, errors);
    ValidateTime(event.first_timestamp(), FieldPath("firstTimestamp"), errors);
    ValidateTime(event.last_timestamp(), FieldPath("lastTimestamp"), errors);
    ValidateTime(event.event_time(), FieldPath("eventTime"), errors);
    ValidateTime(event.series().last_observed_time(), FieldPath("series.lastObservedTime"), errors);
  }

  std::vector<Column> Columns() const override {
    return {
        {"Last Seen", "How long ago it last happened."},
        {"Type", "Normal or Warning."},
        {"Reason", "What happened, in one word."},
        {"Object", "What it happened to."},
        {.name = "Subobject", .description = "The part of the object concerned.", .wide = true},
        {.name = "Source", .description = "Who reported it.", .wide = true},
        {"Message", "What happened, in a sentence."},
        {.name = "First Seen", .description = "How long ago it first happened.", .wide = true},
        {.name = "Count",
         .description = "How often it has happened.",
         .wide = true,
         .integer = true},
        {.name = "Name", .description = kNameColumn.description, .wide = true},
    };
  }

  std::vector<std::string> Cells(const v1::Event& event, absl::Time now) const override {
    const auto& first =
        IsSet(event.first_timestamp()) ? event.first_timestamp() : event.event_time();
    const auto& last = IsSet(event.last_timestamp()) ? event.last_timestamp() : first;
    return {
        AgeCell(event.has_series() ? event.series().last_observed_time() : last, now),
        event.type(),
        event.reason(),
        ObjectCell(event.involved_object()),
        event.involved_object().field_path(),
        SourceCell(event),
        std::string(absl::StripAsciiWhitespace(event.message())),
        AgeCell(first, now),
        absl::StrCat(event.has_series() ? event.series().count() : std::max(event.count(), 1)),
        event.metadata().name(),
    };
  }
};

SelectableField InvolvedObjectField(absl::string_view name, int number) {
  return {std::string(name), {v1::Event::kInvolvedObjectFieldNumber, number}};
}

}  // namespace

KindVersion ServeEvent() {
  static const EventRules rules;
  return {
      .kind = kinds::kEvent,
      .rules = rules,
      .short_names = {"ev"},
      .selectable_fields =
          {
              InvolvedObjectField("involvedObject.kind", v1::ObjectReference::kKindFieldNumber),
              InvolvedObjectField("involvedObject.namespace",
                                  v1::ObjectReference::kNamespaceFieldNumber),
              InvolvedObjectField("involvedObject.name", v1::ObjectReference::kNameFieldNumber),
              InvolvedObjectField("involvedObject.uid", v1::ObjectReference::kUidFieldNumber),
              InvolvedObjectField("involvedObject.apiVersion",
                                  v1::ObjectReference::kApiVersionFieldNumber),
              InvolvedObjectField("involvedObject.resourceVersion",
                                  v1::ObjectReference::kResourceVersionFieldNumber),
              InvolvedObjectField("involvedObject.fieldPath",
                                  v1::ObjectReference::kFieldPathFieldNumber),
              {"reason", {v1::Event::kReasonFieldNumber}},
              {"reportingComponent", {v1::Event::kReportingComponentFieldNumber}},
              {"source", {v1::Event::kSourceFieldNumber, v1::EventSource::kComponentFieldNumber}},
              {"type", {v1::Event::kTypeFieldNumber}},
          },
  };
}

}  // namespace pinnace
