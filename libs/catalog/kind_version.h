#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/kind_rules.h"
#include "libs/object/field_errors.h"
#include "libs/object/kind.h"
#include "libs/object/object.h"
#include "libs/schema/message_schema.h"

namespace pinnace {

struct CustomKind;

// Returns a schema that lasts as long as its KindVersion. It is a function so that a program builds
// only the schemas that it uses.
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
  // kJson is a field of a custom object, which `name` alone leads to.
  enum class Type { kString, kBool, kInteger, kJson };

  std::string name;       // "spec.nodeName"
  std::vector<int> path;  // The field numbers that lead to it.
  Type type = Type::kString;
};

// The field by which the api-server indexes the watches of a kind, so that a change costs nothing
// for the watches that select another value of it.
struct IndexedField {
  absl::string_view ValueIn(const Object& object) const { return (object.*getter)(); }

  absl::string_view name = "metadata.name";  // As a field selector names it.
  absl::string_view (Object::*getter)() const = &Object::name;
};

// One subresource of a kind, such as the "scale" of deployments/web/scale. Routing, authorisation,
// discovery and the write pipeline all follow the row, so a subresource that changes some fields of
// its object needs only a row and a function:
//
//   {.name = "resize", .verbs = {"get", "patch", "update"}, .copy_fields = CopyResources,
//    .skips_validate_update = true}
struct SubresourceRow {
  // What answers a request. kObject gets, updates and patches a part of the object. Each of the
  // others is a handler of its own in the api-server.
  enum class Handler { kObject, kBind, kEvict, kLog, kExec, kAttach, kPortForward };

  // Copies what the subresource may change from `body`, which the caller sent or patched, into
  // `object`, which starts as the stored object. Adds to `errors` if the change is not allowed.
  using CopyFields = std::function<void(const Message& body, Message& object, FieldErrors& errors)>;

  bool HasVerb(absl::string_view verb) const;

  std::string name;
  std::vector<std::string> verbs;  // As discovery lists them: "get", "patch", "update".
  // What a request and its reply carry. Null means an object of the kind itself. The only other
  // body that Handler::kObject takes is a Scale.
  SchemaSource body;
  // For a subresource that carries bytes and not objects, the kind that discovery names.
  std::string stream_kind;
  Handler handler = Handler::kObject;

  // The fields below are for a write by Handler::kObject.

  // If this is null, the body is taken whole, as in an update of the object itself.
  CopyFields copy_fields = nullptr;
  // Whether to leave out KindRules::PrepareForUpdate, if that would undo the subresource's change.
  bool skips_prepare_for_update = false;
  // Whether to leave out KindRules::ValidateUpdate, if that would refuse the subresource's change.
  // `copy_fields` is then all that guards the fields that may not change.
  bool skips_validate_update = false;
};

// Where an object keeps what its Scale shows.
struct ScalePaths {
  std::string spec_replicas = ".spec.replicas";
  std::string status_replicas = ".status.replicas";
  std::string label_selector;  // Only a custom kind has this path, and it need not.
};

// How one version of a kind is served. The kind's file of rules in libs/kinds supplies it, or for a
// custom kind, libs/kinds/custom.
struct KindVersion {
  const Kind& kind;
  std::string version = std::string(kind.version);
  SchemaSource schema = StoredSchemaOf(kind);
  const KindRules& rules;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;  // `kubectl get all` lists the kinds in the category "all".
  std::vector<SelectableField> selectable_fields;
  IndexedField indexed_field;
  std::vector<SubresourceRow> subresources;  // In the order of their names.
  // The fields of the metadata, such as "labels", that a write to the status leaves as they were.
  std::vector<std::string> status_reset_metadata;
  // The kind's other served versions, such as "autoscaling/v1". The Catalog fills these in.
  std::vector<std::string> other_api_versions;
  ScalePaths scale_paths;

  // The kind that this is a version of, if that is custom.
  const CustomKind* custom = nullptr;
  // For a custom kind, checks that the fields and types of a server-side apply fit `schema`.
  std::function<absl::Status(const Json&)> check_configuration;
  // A definition may keep a version in which objects are stored, but which callers may not use.
  bool served = true;
  std::string singular = kind.Singular();
  std::string list_kind = std::string(kind.name) + "List";
  std::string deprecation_warning;  // Each request for this version gets it, unless it is empty.

  std::string ApiVersion() const { return GroupVersion(kind.group, version); }
  // Returns the subresource of that name, or null if the kind has none.
  const SubresourceRow* FindSubresource(absl::string_view name) const;
  // Whether the status is written apart from the rest of an object.
  bool HasStatusSubresource() const { return FindSubresource("status") != nullptr; }
};

}  // namespace pinnace
