#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/client/write.h"
#include "libs/explain/goal.h"
#include "pinnace/twin/cluster.pb.h"
#include "services/api-server/grpc/requested_kind.h"

namespace pinnace::api_server {

// Returns the key that a request means: in "default" if it names no namespace and the kind needs
// one, and in none if the kind is cluster-scoped.
ObjectKey KeyFor(const Kind& kind, absl::string_view ns, absl::string_view name);

// Turns the requests of the Cluster service into the values that the Registry takes. It is the
// counterpart of the encoders in libs/rpc/cluster_wire.h and write_wire.h.
//
//   absl::StatusOr<Write> write = RequestDecoder(catalog, "grpc").Decode(delete_request);
//
// A request that is not well formed fails with a BadRequest that names the field, and
// requested_kind.h says how an unknown kind fails. The decoder does not validate the objects that a
// request carries.
class RequestDecoder {
 public:
  // The object that a GetRequest or an ExplainWorkloadRequest asks about.
  struct ObjectName {
    const Kind* kind = nullptr;
    std::string version;  // As in a RequestedKind.
    ObjectKey key;
  };

  struct CollectionDeletion {
    Selection selection;
    Write deletion;  // It has no key.
  };

  struct Wait {
    Selection selection;
    std::string name;  // If not empty, `selection` holds only the object of this name.
    Goal goal;
    absl::Duration timeout;
  };

  // `default_manager` becomes the field manager of a write that names none, unless the write opts
  // out. Both arguments must outlive the decoder.
  explicit RequestDecoder(const Catalog& catalog, absl::string_view default_manager = "")
      : catalog_(catalog), default_manager_(default_manager) {}

  absl::StatusOr<ObjectName> Decode(const twin::GetRequest& request) const;
  absl::StatusOr<ListRequest> Decode(const twin::ListRequest& request) const;
  absl::StatusOr<WatchRequest> Decode(const twin::WatchRequest& request) const;
  absl::StatusOr<Wait> Decode(const twin::WaitRequest& request) const;
  absl::StatusOr<ObjectName> Decode(const twin::ExplainWorkloadRequest& request) const;

  absl::StatusOr<Write> Decode(const twin::CreateRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::UpdateRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::PatchRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::DeleteRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::ScaleRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::BindRequest& request) const;
  absl::StatusOr<Write> Decode(const twin::EvictRequest& request) const;
  absl::StatusOr<CollectionDeletion> Decode(const twin::DeleteCollectionRequest& request) const;
  // Returns a write that has these options, and as yet no kind, key or action.
  absl::StatusOr<Write> Decode(const twin::WriteOptions& options) const;

 private:
  // `Request` is twin::Selection, or a request that begins with the same fields.
  template <typename Request>
  absl::StatusOr<Selection> DecodeSelection(const Request& request) const;

  // Like DecodeSelection(), but also takes the kind "*".
  template <typename Request>
  absl::StatusOr<Selection> DecodeWatchedSelection(const Request& request) const;

  template <typename Request>
  absl::StatusOr<ObjectName> DecodeObjectName(const Request& request) const;

  // Decodes the selection of a WaitRequest or a DeleteCollectionRequest. Unlike a list's, it covers
  // every namespace only if the request says so.
  template <typename Request>
  absl::StatusOr<Selection> DecodeExplicitSelection(const Request& request) const;

  // Decodes a request that gives only the name of its object.
  template <typename Request>
  absl::StatusOr<Write> DecodeNamedWrite(const Request& request,
                                         const absl::StatusOr<RequestedKind>& kind,
                                         Write::Action action) const;

  // Decodes a request that carries a whole object. The object's bytes are put into `action`, which
  // is a Write::Create or a Write::Update.
  template <typename Request, typename Action>
  absl::StatusOr<Write> DecodeObjectWrite(const Request& request, Action action) const;

  const Catalog& catalog_;
  const absl::string_view default_manager_;
};

}  // namespace pinnace::api_server
