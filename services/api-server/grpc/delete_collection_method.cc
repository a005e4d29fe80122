#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/decoded_write.h"
#include "services/api-server/registry/delete_collection.h"

namespace pinnace::api_server {
namespace {

std::string EncodeDeleted(const DeletedObjects& deleted) {
  constexpr size_t kFramingBytes = 10;
  twin::DeleteCollectionResponse response;
  response.set_revision(deleted.revision);
  response.set_count(static_cast<int32_t>(deleted.objects.size()));
  size_t bytes = 0;
  for (const ObjectPtr& object : deleted.objects) {
    bytes += object->ns().size() + object->name().size() + kFramingBytes;
    if (bytes > kMaxBatchBytes) break;
    twin::ObjectName& name = *response.add_deleted();
    name.set_namespace_(std::string(object->ns()));
    name.set_name(std::string(object->name()));
  }
  return response.SerializeAsString();
}

// Runs on the core.
void DeleteListed(Registry& registry, const ServerCall& call, Write deletion,
                  absl::StatusOr<CountedPage> page) {
  if (!page.ok()) {
    call.Finish(page.status());
    return;
  }
  auto reply = [call](absl::StatusOr<DeletedObjects> deleted) {
    if (!deleted.ok()) {
      call.Finish(deleted.status());
      return;
    }
    call.Dispatch([call, deleted = *std::move(deleted)] { call.Reply(EncodeDeleted(deleted)); });
  };
  DeleteObjects(registry, *call.caller(), std::move(deletion), std::move(page->objects),
                std::move(reply));
}

void ServeDeleteCollection(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                           const twin::DeleteCollectionRequest& request) {
  absl::StatusOr<RequestDecoder::CollectionDeletion> wanted =
      WriteDecoderFor(*catalog, *call.caller()).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  auto on_listed = [backend, call, deletion = wanted->deletion](absl::StatusOr<CountedPage> page) {
    DeleteListed(backend.registry, call, deletion, std::move(page));
  };
  backend.core.Post([backend, call, on_listed, selection = wanted->selection] {
    backend.registry.ListInVersion(*call.caller(), {.selection = selection}, kUnboundedPage,
                                   /*at=*/0, on_listed);
  });
}

}  // namespace

void AddDeleteCollectionMethod(Server& server, Backend backend) {
  AddClusterMethod<twin::DeleteCollectionRequest>(server, backend, "DeleteCollection",
                                                  ServeDeleteCollection);
}

}  // namespace pinnace::api_server
