#include "tools/local/admin/orphans.h"

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/text/table.h"
#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct OrphanOptions {
  local::OrphanFilter filter;
  std::vector<std::string> uids;
  bool all = false;
};

// Returns the size in binary units, such as "1.5Mi".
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
  const absl::StatusOr<local::OrphanSurvey> survey =
      local::SurveyOrphans(**cluster, options.filter);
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
  const bool names_uids = !options.uids.empty();
  if (options.all == names_uids) {
    return absl::InvalidArgumentError(
        "give either the uids that `pinnace orphans list` shows, or --all");
  }
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  absl::StatusOr<local::OrphanSurvey> survey = local::SurveyOrphans(**cluster, options.filter);
  if (!survey.ok()) return survey.status();

  const std::set<std::string> wanted(options.uids.begin(), options.uids.end());
  std::set<std::string> unseen = wanted;
  for (const auto& [node, orphan] : survey->found) {
    if (!options.all && !wanted.contains(orphan.uid())) continue;
    unseen.erase(orphan.uid());
    const absl::Status status = local::RemoveOrphan(**cluster, node, orphan.uid());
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
  orphans.Option("--node", options->filter.node, "Only this node's").Placeholder("NAME");
  orphans.Option("-n,--namespace", options->filter.ns, "Only this namespace's (default: all)")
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
