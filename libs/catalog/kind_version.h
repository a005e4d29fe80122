#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/kind_rules.h"
#include "libs/object/kind.h"
#include "libs/schema/message_schema.h"

namespace pinnace {

// Returns a schema that is never freed. It is a function so that a program builds only the schemas
// that it uses.
using SchemaSource = std::function<const Schema&()>;

// The SchemaSource of the message type M.
template <typename M>
const Schema& SchemaOfMessage() {
  return SchemaOf(M::default_instance());
}

// The SchemaSource of the message in which `kind` is stored.
SchemaSource StoredSchemaOf(const Kind& kind);

// A field that a field selector may name, besides metadata.name and metadata.namespace.
struct SelectableField {
  enum class Type { kString, kBool, kInteger };

  absl::string_view name;  // "spec.nodeName"
  std::vector<int> path;   // The field numbers that lead to it.
  Type type = Type::kString;
};

// One subresource of a kind, such as the "scale" of deployments/web/scale.
struct SubresourceRow {
  std::string name;
  std::vector<std::string> verbs;  // As discovery lists them: "get", "patch", "update".
  // What a request and its reply carry. Null means an object of the kind itself.
  SchemaSource body;
  // For a subresource that carries bytes and not objects, the kind that discovery names.
  std::string stream_kind;
};

// How one version of a kind is served. The kind's file of rules in libs/kinds supplies it.
struct KindVersion {
  const Kind& kind;
  std::string version = std::string(kind.version);
  SchemaSource schema = StoredSchemaOf(kind);
  const KindRules& rules;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;  // `kubectl get all` lists the kinds in the category "all".
  std::vector<SelectableField> selectable_fields;
  std::vector<SubresourceRow> subresources;  // In the order of their names.
  // The fields of the metadata, such as "labels", that a write to the status leaves as they were.
  std::vector<std::string> status_reset_metadata;
  // The kind's other served versions, such as "autoscaling/v1". The Catalog fills these in.
  std::vector<std::string> other_api_versions;

  std::string ApiVersion() const { return GroupVersion(kind.group, version); }
  // Returns the subresource of that name, or null if the kind has none.
  const SubresourceRow* FindSubresource(absl::string_view name) const;
  // Whether the status is written apart from the rest of an object.
  bool HasStatusSubresource() const { return FindSubresource("status") != nullptr; }
};

}  // namespace pinnace
