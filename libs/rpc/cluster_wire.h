#pragma once

#include <cstddef>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "libs/client/client.h"
#include "pinnace/twin/cluster.pb.h"

// The values of libs/client to and from the messages of the Cluster service, for both its ends.
// FromTwin fails with a BadRequest on what is not well formed; it does not look inside objects.
namespace pinnace {

inline constexpr char kClusterService[] = "pinnace.v1.Cluster";
inline constexpr int kMaxWritesPerBatch = 1000;

inline std::string ClusterMethod(absl::string_view name) {
  return absl::StrCat("/", kClusterService, "/", name);
}

// An Object message has one field, whose number is that of the kind.
std::string WrapObject(const Kind& kind, absl::string_view bytes);
inline std::string WrapObject(const Object& object) {
  return WrapObject(object.kind(), object.bytes());
}
struct UnwrappedObject {
  const Kind* kind = nullptr;
  absl::string_view bytes;
};
absl::StatusOr<UnwrappedObject> UnwrapObject(absl::string_view wrapped);

// The error lists the kinds that there are.
absl::StatusOr<const Kind*> KindNamed(absl::string_view spelling);
// With the namespace "default" if the kind needs one, and none if it has none.
ObjectKey KeyFor(const Kind& kind, absl::string_view ns, absl::string_view name);

twin::ListRequest ToTwin(const ListRequest& request);
absl::StatusOr<ListRequest> FromTwin(const twin::ListRequest& request);
twin::WatchRequest ToTwin(const WatchRequest& request);
absl::StatusOr<WatchRequest> FromTwin(const twin::WatchRequest& request);

// These read what an api-server sent.
absl::StatusOr<ObjectPtr> ReadObject(absl::string_view wrapped);
absl::StatusOr<ObjectPtr> FromTwin(const twin::GetResponse& response);
absl::StatusOr<ListPage> FromTwin(const twin::ListResponse& response);
absl::StatusOr<WatchBatch> FromTwin(const twin::WatchResponse& response);

twin::WatchEvent::Type ToTwin(WatchEvent::Type type);
void ToTwin(const ClusterInfo& cluster, twin::ClusterInfo& out);

}  // namespace pinnace
