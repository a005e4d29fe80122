#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <system_error>

#include <absl/strings/str_cat.h>

#include "libs/base/output_file.h"
#include "libs/contracts/snapshot_service.h"
#include "pinnace/v1/snapshots.pb.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/admin/snapshots.h"
#include "tools/local/connection.h"
#include "tools/pinnace/feedback.h"
#include "tools/pinnace/message_stream.h"
#include "tools/pinnace/operations/commands.h"

namespace pinnace::cli {
namespace {

// How long an api-server may take to load what has been restored.
constexpr absl::Duration kTimeToLoad = absl::Minutes(2);

absl::Status Save(local::Connection& cluster, const std::string& path) {
  if (absl::Status status = CheckOutputFile(path); !status.ok()) return status;
  const bool to_standard_output = IsStandardOutput(path);
  if (to_standard_output && isatty(STDOUT_FILENO) == 1) {
    return absl::InvalidArgumentError(
        "a snapshot is binary and holds the Secrets; send it to a file or a pipe, not a terminal");
  }
  const Handle diverted = to_standard_output ? PrintToStandardError() : Handle();
  const absl::StatusOr<local::Snapshot> snapshot = local::SaveSnapshot(cluster, TerminalFeedback());
  if (!snapshot.ok()) return snapshot.status();
  if (absl::Status status = WriteOutput(path, snapshot->bytes, 0600); !status.ok()) return status;
  std::cout << "Saved " << snapshot->summary.objects() << " objects, as of revision "
            << snapshot->summary.revision() << ".\n";
  return absl::OkStatus();
}

bool IsTooLargeForSnapshot(const std::string& path) {
  if (path == "-") return false;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  return !error && size > kMaxSnapshotBytes;
}

absl::Status Restore(local::Connection& cluster, const std::string& path) {
  if (IsTooLargeForSnapshot(path)) {
    return absl::InvalidArgumentError(path + ": a snapshot has at most 1 GiB; nothing was changed");
  }
  const absl::StatusOr<std::string> file = inspect::ReadFileOrInput(path);
  if (!file.ok()) return file.status();
  const absl::StatusOr<v1::SnapshotSummary> summary =
      local::RestoreSnapshot(cluster, *file, TerminalFeedback());
  if (absl::IsInvalidArgument(summary.status())) {
    return absl::InvalidArgumentError(absl::StrCat(
        inspect::SourceName(path), ": ", summary.status().message(), "; nothing was changed"));
  }
  if (!summary.ok()) return summary.status();
  std::cout << "Restored " << summary->objects() << " objects, as of revision "
            << summary->revision() << ".\n";
  return cluster.AwaitServing(kTimeToLoad);
}

}  // namespace

void AddSnapshotCommand(Command& program, const GlobalOptions& globals) {
  Command snapshot =
      program.Subcommand("snapshot", "Back up the running cluster, or bring a backup back");
  const std::string examples = R"(Examples:
  pinnace snapshot save monday.snapshot
  pinnace snapshot restore monday.snapshot
  pinnace --dir on-etcd snapshot restore monday.snapshot   Any cluster takes any snapshot
  pinnace snapshot save - | gzip >monday.snapshot.gz

The file holds every object, Secrets included, and no certificates. A restore replaces every object
in one step, or changes nothing.)";
  snapshot.Examples(examples);
  const auto add_subcommand = [&](const char* name, const char* summary, auto action) {
    auto path = std::make_shared<std::string>();
    Command command = snapshot.Subcommand(name, summary);
    command.Option("file", *path, "The snapshot, or - for standard output or input")
        .Placeholder("FILE")
        .Required();
    command.Examples(examples);
    command.OnRun([path, action, &globals] {
      const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
          local::Connection::Open(globals.Folder());
      if (!cluster.ok()) return cluster.status();
      // A stream goes to one api-server only, so first find one that serves.
      absl::Status serving = (*cluster)->AwaitServing(absl::ZeroDuration());
      if (!serving.ok()) return serving;
      return action(**cluster, *path);
    });
  };
  add_subcommand("save", "Write every object, as of one moment, to a file", Save);
  add_subcommand("restore", "Replace every object with those of a file", Restore);
}

}  // namespace pinnace::cli
