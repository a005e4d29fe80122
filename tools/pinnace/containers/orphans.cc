#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/text/table.h"
#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/containers/real_nodes.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

struct OrphanOptions {
  std::string node;
  std::string ns;
  std::vector<std::string> uids;
  bool all = false;
};

struct NodeOrphan {
  std::string node;
  v1::Orphan orphan;
};

// What the nodes have said. A node that could not be asked has a line in `errors`.
struct OrphanSurvey {
  std::vector<NodeOrphan> found;
  std::vector<std::string> errors;
};

// Makes a call that has one request, and gives all its replies.
absl::StatusOr<std::vector<std::string>> AskAgent(local::Connection& cluster,
                                                  absl::string_view method,
                                                  const Message& request) {
  const std::unique_ptr<DuplexCall> call = cluster.CallAgent(method);
  call->Write(request.SerializeAsString(), [&call] { call->EndWriting(); });
  std::vector<std::string> replies;
  while (true) {
    absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
    if (!reply.ok()) return reply.status();
    if (!*reply) return replies;
    replies.push_back(**std::move(reply));
  }
}

absl::StatusOr<OrphanSurvey> SurveyOrphans(local::Connection& cluster,
                                           const OrphanOptions& options) {
  std::vector<std::string> nodes = {options.node};
  if (options.node.empty()) {
    absl::StatusOr<RealNodes> real = FindRealNodes(cluster);
    if (!real.ok()) return real.status();
    nodes = std::move(real->names);
  }
  OrphanSurvey survey;
  for (const std::string& node : nodes) {
    v1::ListOrphansRequest request;
    request.set_node(node);
    const auto replies = AskAgent(cluster, "ListOrphans", request);
    if (!replies.ok()) {
      survey.errors.push_back(absl::StrCat(node, ": ", replies.status().message()));
      continue;
    }
    v1::ListOrphansResponse list;
    for (const std::string& reply : *replies) {
      if (!list.MergeFromString(reply)) return absl::InternalError("an answer cannot be read");
    }
    for (const v1::Orphan& orphan : list.orphans()) {
      if (options.ns.empty() || orphan.namespace_() == options.ns) {
        survey.found.push_back({node, orphan});
      }
    }
  }
  return survey;
}

std::string OrphanSize(const v1::Orphan& orphan) {
  if (!orphan.has_size_bytes()) return "<unknown>";
  auto size = static_cast<double>(orphan.size_bytes());
  for (const char* unit : {"Ki", "Mi", "Gi"}) {
    size /= 1024;
    if (size < 1024) return absl::StrFormat("%.1f%s", size, unit);
  }
  return absl::StrFormat("%.1fTi", size / 1024);
}

absl::Status ListOrphans(const GlobalOptions& globals, const OrphanOptions& options) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<OrphanSurvey> survey = SurveyOrphans(**cluster, options);
  if (!survey.ok()) return survey.status();
  if (survey->found.empty()) {
    if (survey->errors.empty()) Print("No orphans found.\n");
    return JoinErrors(survey->errors);
  }
  Table table;
  table.Add({"NODE", "UID", "KIND", "OWNER", "SIZE", "PATH"});
  for (const auto& [node, orphan] : survey->found) {
    const std::string owner =
        orphan.name().empty() ? "<unknown>" : absl::StrCat(orphan.namespace_(), "/", orphan.name());
    table.Add({node, orphan.uid(), orphan.kind(), owner, OrphanSize(orphan), orphan.path()});
  }
  Print(table.Take());
  return JoinErrors(survey->errors);
}

absl::Status RemoveOrphans(const GlobalOptions& globals, const OrphanOptions& options) {
  if (options.all != options.uids.empty()) {
    return absl::InvalidArgumentError(
        "give either the uids that `pinnace orphans list` shows, or --all");
  }
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  absl::StatusOr<OrphanSurvey> survey = SurveyOrphans(**cluster, options);
  if (!survey.ok()) return survey.status();

  const std::set<std::string> wanted(options.uids.begin(), options.uids.end());
  std::set<std::string> unseen = wanted;
  for (const auto& [node, orphan] : survey->found) {
    if (!options.all && !wanted.contains(orphan.uid())) continue;
    unseen.erase(orphan.uid());
    v1::RemoveOrphanRequest request;
    request.set_node(node);
    request.set_uid(orphan.uid());
    const absl::Status status = AskAgent(**cluster, "RemoveOrphan", request).status();
    if (status.ok()) {
      Print(absl::StrCat(node, ": ", orphan.uid(), " removed\n"));
    } else {
      survey->errors.push_back(absl::StrCat(node, ": ", status.message()));
    }
  }
  for (const std::string& uid : unseen) {
    survey->errors.push_back(absl::StrCat(QuotedExcerpt(uid),
                                          " is not among the orphans; `pinnace orphans list` "
                                          "shows them"));
  }
  return JoinErrors(survey->errors);
}

}  // namespace

void AddOrphansCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<OrphanOptions>();
  Command orphans = program.Subcommand(
      "orphans", "Folders that real nodes keep for claims and pods which the cluster lacks");
  orphans.Option("--node", options->node, "Only this node's").Placeholder("NAME");
  orphans.Option("-n,--namespace", options->ns, "Only this namespace's (default: all)")
      .Placeholder("NAME");
  Command list = orphans.Subcommand("list", "Show each with its former owner and its size");
  Command remove = orphans.Subcommand("remove", "Erase some for good");
  remove.Option("uid", options->uids, "As `list` shows them").Placeholder("UID");
  remove.Flag("--all", options->all, "Every orphan that `list` would show");
  const std::string examples = R"(Examples:
  pinnace orphans list
  pinnace orphans remove 0b6f3c1e-5d0a-4c57-9a53-2f1d7e8c4b19
  pinnace orphans remove --all --node node-2

A restore or a lost store makes orphans. Each is in use again when its claim or pod is restored.)";
  for (Command* command : {&orphans, &list, &remove}) command->Examples(examples);
  list.OnRun([options, &globals] { return ListOrphans(globals, *options); });
  remove.OnRun([options, &globals] { return RemoveOrphans(globals, *options); });
}

}  // namespace pinnace::cli
