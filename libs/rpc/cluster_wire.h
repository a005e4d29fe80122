#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "libs/client/client.h"
#include "libs/object/kind_set.h"
#include "pinnace/twin/cluster.pb.h"

// The reads of libs/client as messages of the Cluster service. write_wire.h has the writes.
//
// A twin is a message of proto/pinnace/twin. It is the same on the wire as the public message of
// that name, but holds each object as bytes, so that objects pass through without being parsed.
//
// Requests are only encoded here. Decoding one takes the Catalog, and is the api-server's job: see
// services/api-server/grpc/request_decoder.h.
namespace pinnace {

inline constexpr char kClusterService[] = "pinnace.v1.Cluster";
inline constexpr int kMaxWritesPerBatch = 1000;

// Returns the full name of a method of the Cluster service: "/pinnace.v1.Cluster/Get" for "Get".
inline std::string ClusterMethod(absl::string_view name) {
  return absl::StrCat("/", kClusterService, "/", name);
}

// What a Selection's `kind` says for "every kind that no other selection names".
inline constexpr char kAllOtherKinds[] = "*";

// Returns how a request names a kind: "replicasets.apps", or with a version
// "widgets.v1beta1.example.com". No other spelling is sure to mean a single kind.
std::string SpellKind(const Kind& kind, absl::string_view version = "");

// Returns the bytes of an Object message, whose one field is `custom` or has the kind's number.
std::string WrapObject(const Kind& kind, absl::string_view bytes);
inline std::string WrapObject(const Object& object) {
  return WrapObject(object.kind(), object.bytes());
}

struct UnwrappedObject {
  const Kind* kind = nullptr;  // Null for a custom object, whose bytes name its kind.
  absl::string_view bytes;     // Points into the Object message.
};
// Reads an Object message. Fails with a BadRequest unless it holds exactly one object, which is
// custom or of one of `kinds`. The object's own bytes are not checked.
absl::StatusOr<UnwrappedObject> UnwrapObject(absl::string_view wrapped, const KindSet& kinds);

// Requests.
twin::GetRequest ToTwin(const Kind& kind, ObjectKey key);
twin::ListRequest ToTwin(const ListRequest& request);
twin::WatchRequest ToTwin(const WatchRequest& request);

// Replies, as a client reads them. Each fails if it holds an object of an unknown kind.
absl::StatusOr<ObjectPtr> ReadObject(absl::string_view wrapped);
absl::StatusOr<ObjectPtr> FromTwin(const twin::GetResponse& response);
absl::StatusOr<ListPage> FromTwin(const twin::ListResponse& response);
absl::StatusOr<WatchBatch> FromTwin(const twin::WatchResponse& response);

absl::Duration FromProto(const google::protobuf::Duration& duration);
google::protobuf::Duration ToProto(absl::Duration duration);

// Parts of a WatchResponse, as the api-server writes them.
twin::WatchEvent::Type ToTwin(WatchEvent::Type type);
void ToTwin(const ClusterInfo& cluster, twin::ClusterInfo& out);

}  // namespace pinnace
