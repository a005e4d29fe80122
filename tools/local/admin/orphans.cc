#include "tools/local/admin/orphans.h"

#include <memory>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "tools/local/admin/real_nodes.h"

namespace pinnace::local {
namespace {

// Makes a call to an agent with one request, and returns all the replies.
absl::StatusOr<std::vector<std::string>> AskAgent(Connection& cluster, absl::string_view method,
                                                  const Message& request) {
  const std::unique_ptr<DuplexCall> call = cluster.CallAgent(method);
  call->Write(request.SerializeAsString(), [&call] { call->EndWriting(); });
  std::vector<std::string> replies;
  while (true) {
    absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
    if (!reply.ok()) return reply.status();
    if (!reply->has_value()) return replies;
    replies.push_back(**std::move(reply));
  }
}

}  // namespace

absl::StatusOr<OrphanSurvey> SurveyOrphans(Connection& cluster, const OrphanFilter& filter) {
  std::vector<std::string> nodes = {filter.node};
  if (filter.node.empty()) {
    absl::StatusOr<RealNodes> real = FindRealNodes(cluster);
    if (!real.ok()) return real.status();
    nodes = std::move(real->names);
  }
  OrphanSurvey survey;
  for (const std::string& node : nodes) {
    v1::ListOrphansRequest request;
    request.set_node(node);
    const absl::StatusOr<std::vector<std::string>> replies =
        AskAgent(cluster, "ListOrphans", request);
    if (!replies.ok()) {
      survey.errors.push_back(absl::StrCat(node, ": ", replies.status().message()));
      continue;
    }
    v1::ListOrphansResponse list;
    for (const std::string& reply : *replies) {
      if (!list.MergeFromString(reply)) return absl::InternalError("an answer cannot be read");
    }
    for (const v1::Orphan& orphan : list.orphans()) {
      if (filter.ns.empty() || orphan.namespace_() == filter.ns) {
        survey.found.push_back({node, orphan});
      }
    }
  }
  return survey;
}

absl::Status RemoveOrphan(Connection& cluster, const std::string& node, const std::string& uid) {
  v1::RemoveOrphanRequest request;
  request.set_node(node);
  request.set_uid(uid);
  return AskAgent(cluster, "RemoveOrphan", request).status();
}

}  // namespace pinnace::local
