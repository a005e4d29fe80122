#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libs/object/errors.h"
#include "pinnace/v1/agent.pb.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

// Positions in the path /api/v1/nodes/NODE/proxy/orphans/UID.
constexpr size_t kOrphanNodeSegment = 3;
constexpr size_t kOrphanUidSegment = 6;

// Merges the agent's remaining replies into `list`, and answers the call with it. The call's
// exchange must own `agent` and `list`.
void GatherOrphans(const Call& call, DuplexCall& agent, v1::ListOrphansResponse& list) {
  agent.Read([&](const absl::StatusOr<std::optional<std::string>>& reply) {
    if (!reply.ok()) {
      call.Fail(reply.status());
      return;
    }
    if (!reply->has_value()) {
      call.ReplyWithMessage(200, list);
      return;
    }
    if (!list.MergeFromString(**reply)) {
      call.Fail(absl::InternalError("the agent's answer cannot be read"));
      return;
    }
    GatherOrphans(call, agent, list);
  });
}

void ListOrphans(const CallPtr& call) {
  v1::ListOrphansRequest request;
  request.set_node(call->request.path[kOrphanNodeSegment]);
  auto on_open = [call](absl::StatusOr<std::unique_ptr<DuplexCall>> agent) {
    if (!agent.ok()) {
      call->Fail(agent.status());
      return;
    }
    auto list = std::make_unique<v1::ListOrphansResponse>();
    GatherOrphans(*call, **agent, *list);
    // The empty callback keeps what it captures alive until the exchange is over.
    call->exchange->OnGone([call, agent = *std::move(agent), list = std::move(list)] {});
  };
  call->relay.ListOrphans(call->request.caller, std::move(request), call->front,
                          std::move(on_open));
}

void RemoveOrphan(const CallPtr& call) {
  v1::RemoveOrphanRequest request;
  request.set_node(call->request.path[kOrphanNodeSegment]);
  request.set_uid(call->request.path[kOrphanUidSegment]);
  // The agent's first reply says that it has taken the folder off its list.
  auto on_open = [call](const absl::StatusOr<std::unique_ptr<DuplexCall>>& agent) {
    if (!agent.ok()) {
      call->Fail(agent.status());
      return;
    }
    call->ReplyWithMessage(200, v1::RemoveOrphanResponse());
  };
  call->relay.RemoveOrphan(call->request.caller, std::move(request), call->front,
                           std::move(on_open));
}

}  // namespace

bool IsOrphansPath(const std::vector<std::string>& path) {
  if (path.size() != kOrphanUidSegment && path.size() != kOrphanUidSegment + 1) return false;
  return path[0] == "api" && path[1] == "v1" && path[2] == "nodes" && path[4] == "proxy" &&
         path[5] == "orphans";
}

absl::Status ServeOrphans(const CallPtr& call) {
  const bool names_an_orphan = call->request.path.size() > kOrphanUidSegment;
  if (call->request.method != (names_an_orphan ? "DELETE" : "GET")) {
    return absl::UnimplementedError(
        "GET lists a node's orphans, and DELETE removes one by its uid");
  }
  // Ignoring this option would erase what the caller only meant to ask about.
  if (FindField(call->request.query, "dryRun")) {
    return BadRequestError("dryRun: is not supported for orphans");
  }
  if (names_an_orphan) {
    RemoveOrphan(call);
  } else {
    ListOrphans(call);
  }
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
