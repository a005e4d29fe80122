#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/encode.h"
#include "libs/object/kind.h"
#include "libs/object/labels.h"
#include "libs/object/object_key.h"

namespace pinnace {

// A point in a cluster's history. Each change gets the next revision, and an object's
// resourceVersion is the revision of its last change. Revision 0 comes before every change.
using Revision = int64_t;

// One of metadata.ownerReferences, as a view into its object.
struct Owner {
  absl::string_view api_version;
  absl::string_view kind;
  absl::string_view name;
  absl::string_view uid;
  bool controller = false;
  bool block_owner_deletion = false;

  friend bool operator==(const Owner&, const Owner&) = default;
};

class Object;
using ObjectPtr = std::shared_ptr<const Object>;

// One version of one object, of any kind: its serialised bytes, and an index of the metadata in
// them. An Object is immutable, so caches and threads share it. The string views that it returns
// last as long as it does.
//
//   if (pod->labels().Find("app") == "web") Inspect(pod->As<v1::Pod>());
class Object {
 public:
  // `bytes` must come from Encode(), directly or by way of the api-server.
  static ObjectPtr FromBytes(const Kind& kind, std::string bytes);
  static ObjectPtr From(const Message& message);

  Object(const Kind& kind, std::string bytes);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  const Kind& kind() const { return kind_; }
  const std::string& bytes() const { return bytes_; }
  // Returns the apiVersion in which the bytes are written, such as "apps/v1".
  std::string ApiVersion() const;

  absl::string_view ns() const { return ns_; }
  absl::string_view name() const { return name_; }
  absl::string_view uid() const { return uid_; }
  ObjectKey key() const { return {std::string(ns_), std::string(name_)}; }
  Revision revision() const { return revision_; }
  int64_t generation() const { return generation_; }
  absl::Time created() const { return absl::FromUnixSeconds(created_seconds_); }
  const Labels& labels() const { return labels_; }
  const std::vector<Owner>& owners() const { return owners_; }
  // Returns the owner that has `controller` set, or null if there is none.
  const Owner* controller() const;
  // Whether the object has a deletionTimestamp.
  bool terminating() const { return terminating_; }
  // A pod's spec.nodeName, and empty for other kinds.
  absl::string_view node_name() const { return node_name_; }

  // Annotations and finalizers are not indexed, so these functions scan the metadata on each call.
  std::optional<absl::string_view> Annotation(absl::string_view key) const;
  std::vector<absl::string_view> Finalizers() const;
  bool HasFinalizer(absl::string_view finalizer) const;

  // The metadata, spec and status, still serialised. Equal parts have equal bytes. For a custom
  // object, the "spec" is the JSON of its content, and the status is JSON too.
  absl::string_view metadata_bytes() const;
  absl::string_view spec_bytes() const;
  absl::string_view status_bytes() const;

  // As() and ToMessage() parse the whole object anew on each call, which takes some microseconds.
  template <typename M>
  M As() const {
    return Parsed<M>(bytes_);
  }
  std::unique_ptr<Message> ToMessage() const;

  // Parses a part of an object: Object::Parsed<v1::PodStatus>(pod.status_bytes()).
  template <typename M>
  static M Parsed(absl::string_view part) {
    M message;
    ParseOrDie(part, message);
    return message;
  }

 private:
  static void ParseOrDie(absl::string_view bytes, Message& message);

  const Kind& kind_;
  const std::string bytes_;
  absl::string_view ns_;
  absl::string_view name_;
  absl::string_view uid_;
  absl::string_view node_name_;
  Revision revision_ = 0;
  int64_t generation_ = 0;
  int64_t created_seconds_ = 0;
  Labels labels_;
  std::vector<Owner> owners_;
  bool terminating_ = false;
};

}  // namespace pinnace
