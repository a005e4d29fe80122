#pragma once

#include <memory>
#include <string>

#include <absl/strings/string_view.h>
#include <google/protobuf/message.h>

namespace pinnace {

using Message = google::protobuf::Message;

// Every kind that has metadata, a spec or a status gives them these field numbers.
inline constexpr int kMetadataField = 1;
inline constexpr int kSpecField = 2;
inline constexpr int kStatusField = 3;

// A kind as it is stored: its names, and the message that holds its objects. A Kind is never
// freed, and there is one for each kind, so kinds are compared by address.
//
// How a kind is served, with its defaults, validation and subresources, is a KindVersion
// (libs/catalog/kind_version.h). Only the api-server and the tools need that.
struct Kind {
  // The kind's field number in the message Object, or 0 for a custom kind.
  int number = 0;
  absl::string_view name;   // "ReplicaSet"
  absl::string_view group;  // "apps", or empty for the core group.
  // The version in which its objects are stored: "v1". It is empty for a custom kind, whose objects
  // each name their own: see Object::ApiVersion().
  absl::string_view version;
  absl::string_view plural;  // "replicasets"
  bool namespaced = true;
  // Returns the empty message of the kind's type.
  const Message& (*prototype)() = nullptr;

  // Whether a CustomResourceDefinition defines the kind. Its objects are v1::CustomObject messages.
  bool custom() const { return number == 0; }
  std::string ApiVersion() const;       // "apps/v1", or "v1". Only a built-in kind has one.
  std::string Singular() const;         // "replicaset"
  std::string QualifiedPlural() const;  // "replicasets.apps", or "pods".
  std::unique_ptr<Message> NewMessage() const;
};

// Orders kinds the same way in every run: the built-in ones by number, and then the custom ones by
// their names.
//
//   std::map<const Kind*, ObjectTable, KindOrder> tables;
struct KindOrder {
  bool operator()(const Kind* a, const Kind* b) const;
};

// Returns the group of an apiVersion: "apps" for "apps/v1", and nothing for "v1".
absl::string_view GroupOf(absl::string_view api_version);
// Joins a group and a version: "apps/v1", or "v1" for the core group.
std::string GroupVersion(absl::string_view group, absl::string_view version);

// The built-in kinds: kinds::kPod, kinds::kDeployment, and so on.
namespace kinds {
#define PINNACE_KIND(number, Name, ...) extern const Kind k##Name;
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND
}  // namespace kinds

// Returns the kind that `message` is an object of: KindOf(v1::Pod()) is kinds::kPod. A CustomObject
// must be complete, as the api-server stores it. Any other message ends the program.
const Kind& KindOf(const Message& message);

}  // namespace pinnace
