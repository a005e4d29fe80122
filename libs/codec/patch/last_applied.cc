#include "libs/codec/patch/last_applied.h"

#include <cstddef>

#include <boost/json.hpp>

#include "libs/codec/patch/structure.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr size_t kMaxAnnotationBytes = size_t{256} * 1024;

// Returns the last-applied annotation of `object`, or an empty string if it has none.
absl::string_view LastApplied(const Json& object) {
  const Json* metadata = FindMember(object, "metadata");
  const Json* annotations = metadata != nullptr ? FindMember(*metadata, "annotations") : nullptr;
  return annotations != nullptr ? StringMember(*annotations, kLastAppliedAnnotation) : "";
}

// Returns the annotations of `object`, which must have some.
boost::json::object& Annotations(Json& object) {
  return object.at("metadata").at("annotations").get_object();
}

}  // namespace

FieldSet StillAsLastApplied(const Schema& schema, const Json& live) {
  const absl::StatusOr<Json> last = ParseJson(LastApplied(live));
  if (!last.ok() || StringMember(*last, "apiVersion") != schema.api_version()) return {};
  FieldSet fields = FieldsOf(schema, *last);
  const FieldChanges since = CompareFields(schema, *last, live);
  fields.Subtract(since.set);
  fields.Subtract(since.removed);
  return fields;
}

void RefreshLastApplied(Json& object, const Json& configuration) {
  if (LastApplied(object).empty()) return;
  Json remembered = configuration;
  if (!LastApplied(remembered).empty()) Annotations(remembered).erase(kLastAppliedAnnotation);
  boost::json::object& annotations = Annotations(object);
  annotations[kLastAppliedAnnotation] = WriteJson(remembered, kCanonicalJson) + "\n";

  size_t bytes = 0;
  for (const auto& annotation : annotations) {
    const auto* text = annotation.value().if_string();
    bytes += annotation.key().size() + (text != nullptr ? text->size() : 0);
  }
  if (bytes > kMaxAnnotationBytes) annotations.erase(kLastAppliedAnnotation);
}

}  // namespace pinnace
