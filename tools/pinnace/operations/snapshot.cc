#include <unistd.h>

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
#include "tools/local/connection.h"
#include "tools/pinnace/objects/message_stream.h"
#include "tools/pinnace/operations/commands.h"
#include "tools/pinnace/progress.h"

namespace pinnace::cli {
namespace {

constexpr absl::Duration kTimeToLoad = absl::Minutes(2);

absl::StatusOr<v1::SnapshotSummary> Download(local::Connection& cluster, std::string& file) {
  const std::unique_ptr<DuplexCall> call = cluster.Stream(kSaveSnapshotMethod);
  call->Write("", [] {});
  call->EndWriting();
  v1::SnapshotSummary summary;
  for (Progress progress;; progress.Show("MiB saved", file.size() >> 20)) {
    const absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
    if (!reply.ok()) return reply.status();
    const std::optional<std::string>& bytes = *reply;
    if (!bytes) return summary;
    v1::SaveResponse response;
    if (absl::Status status = Decode(*bytes, response); !status.ok()) return status;
    summary.MergeFrom(response.summary());
    file += response.part();
  }
}

void SendRest(DuplexCall& call, absl::string_view file, size_t offset, Progress& progress) {
  progress.Show("MiB sent", offset >> 20, file.size() >> 20);
  if (offset >= file.size()) return call.EndWriting();
  v1::RestoreRequest request;
  request.set_part(std::string(file.substr(offset, kSnapshotPartBytes)));
  call.Write(request.SerializeAsString(), [&call, file, offset, &progress] {
    SendRest(call, file, offset + kSnapshotPartBytes, progress);
  });
}

absl::StatusOr<v1::SnapshotSummary> SendSnapshot(local::Connection& cluster,
                                                 const std::string& file) {
  Progress progress;
  const std::unique_ptr<DuplexCall> call = cluster.Stream(kRestoreSnapshotMethod);
  SendRest(*call, file, 0, progress);
  const absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
  if (!reply.ok()) return reply.status();
  v1::RestoreResponse response;
  if (absl::Status status = Decode(reply->value_or(""), response); !status.ok()) return status;
  return response.summary();
}

absl::Status Save(local::Connection& cluster, const std::string& path) {
  if (absl::Status status = CheckOutputFile(path); !status.ok()) return status;
  const bool to_standard_output = IsStandardOutput(path);
  if (to_standard_output && isatty(STDOUT_FILENO) == 1) {
    return absl::InvalidArgumentError(
        "a snapshot is binary and holds the Secrets; send it to a file or a pipe, not a terminal");
  }
  const Handle diverted = to_standard_output ? PrintToStandardError() : Handle();
  std::string file;
  const absl::StatusOr<v1::SnapshotSummary> summary = Download(cluster, file);
  if (!summary.ok()) return summary.status();
  if (absl::Status status = WriteOutput(path, file, 0600); !status.ok()) return status;
  std::cout << "Saved " << summary->objects() << " objects, as of revision " << summary->revision()
            << ".\n";
  return absl::OkStatus();
}

absl::Status Restore(local::Connection& cluster, const std::string& path) {
  if (std::error_code error;
      path != "-" && std::filesystem::file_size(path, error) > kMaxSnapshotBytes && !error) {
    return absl::InvalidArgumentError(path + ": a snapshot has at most 1 GiB; nothing was changed");
  }
  const absl::StatusOr<std::string> file = inspect::ReadFileOrInput(path);
  if (!file.ok()) return file.status();
  const absl::StatusOr<v1::SnapshotSummary> summary = SendSnapshot(cluster, *file);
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
  const auto add = [&](const char* name, const char* summary, auto action) {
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
      absl::Status status = (*cluster)->AwaitServing(absl::ZeroDuration());
      return status.ok() ? action(**cluster, *path) : status;
    });
  };
  add("save", "Write every object, as of one moment, to a file", Save);
  add("restore", "Replace every object with those of a file", Restore);
}

}  // namespace pinnace::cli
