#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>
#include <google/protobuf/message.h>

namespace pinnace {

class KindRules;

using Message = google::protobuf::Message;

// Where a kind has these parts, they have these numbers.
inline constexpr int kMetadataField = 1;
inline constexpr int kSpecField = 2;
inline constexpr int kStatusField = 3;

// A field that a field selector may name, besides metadata.name and metadata.namespace.
struct SelectableField {
  enum class Type { kString, kBool, kInteger };

  absl::string_view name;  // "spec.nodeName"
  std::vector<int> path;   // Its field numbers.
  Type type = Type::kString;
};

// One row of the table of kinds. Kinds are compared by address.
struct Kind {
  absl::string_view name;    // "ReplicaSet"
  absl::string_view group;   // "apps"; empty for the core group.
  absl::string_view plural;  // "replicasets"
  std::vector<absl::string_view> short_names;
  bool namespaced = true;
  bool in_all = false;  // `get all` lists it.
  // The status is written apart from the rest.
  bool has_status = false;
  // spec.replicas is field 1 of the spec, and may be written alone.
  bool has_scale = false;
  std::vector<SelectableField> selectable_fields;

  // Its field number in the Object message, and so never reused. Small enough to index an array.
  int number = 0;
  const Message& (*prototype)() = nullptr;
  const KindRules& (*rules)() = nullptr;

  std::string ApiVersion() const;       // "apps/v1", or "v1".
  std::string Singular() const;         // "replicaset"
  std::string QualifiedPlural() const;  // "replicasets.apps", or "pods".
  std::unique_ptr<Message> NewMessage() const;
};

namespace kinds {
extern const Kind kPod;
extern const Kind kNode;
extern const Kind kNamespace;
extern const Kind kEvent;
extern const Kind kLease;
extern const Kind kReplicationController;
extern const Kind kReplicaSet;
extern const Kind kConfigMap;
extern const Kind kSecret;
extern const Kind kServiceAccount;
extern const Kind kService;
extern const Kind kEndpointSlice;
extern const Kind kPriorityClass;
extern const Kind kPodDisruptionBudget;
extern const Kind kDeployment;
extern const Kind kDaemonSet;
extern const Kind kStatefulSet;
extern const Kind kControllerRevision;
extern const Kind kJob;
extern const Kind kPersistentVolumeClaim;
}  // namespace kinds

// In the order of their numbers.
absl::Span<const Kind* const> AllKinds();

// Each gives null when there is no such kind.
const Kind* FindKind(int number);
const Kind* FindKind(absl::string_view api_version, absl::string_view name);
// As people type it, in any case: "ReplicaSet", "replicasets", "rs", "replicasets.apps".
const Kind* FindKind(absl::string_view spelling);

// The kind of a message that is one: KindOf(v1::Pod()) is kinds::kPod.
const Kind& KindOf(const Message& message);

}  // namespace pinnace
