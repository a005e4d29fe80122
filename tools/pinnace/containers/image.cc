#include <algorithm>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/errors.h"
#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/containers/docker_save.h"
#include "tools/pinnace/containers/real_nodes.h"
#include "tools/pinnace/objects/output.h"
#include "tools/pinnace/progress.h"

namespace pinnace::cli {
namespace {

struct ImageOptions {
  std::vector<std::string> images;
  std::string ns;
};

// An archive on its way to one node. It stops the loop whenever it has got further.
class Upload {
 public:
  Upload(local::Connection& cluster, std::string node)
      : cluster_(cluster), node_(std::move(node)), call_(cluster.CallAgent("LoadImage")) {
    v1::LoadImageRequest request;
    request.set_node(node_);
    Send(request.SerializeAsString());
    ReadReplies();
  }

  void Send(const std::string& request) {
    if (outcome_) return;
    busy_ = true;
    call_->Write(request, [this] {
      busy_ = false;
      cluster_.loop().Stop();
    });
  }

  void EndArchive() {
    busy_ = true;
    call_->EndWriting();
  }

  // Until it has room for more, or has ended.
  void Await() {
    while (busy_ && !outcome_) cluster_.loop().Run();
  }

  bool ended() const { return outcome_.has_value(); }

  // Prints what the node has gained, or adds why it has not to `errors`.
  void Report(std::vector<std::string>& errors) const {
    const absl::Status status = outcome_.value_or(absl::CancelledError("it was not finished"));
    if (!status.ok()) return errors.push_back(absl::StrCat(node_, ": ", status.message()));
    Print(absl::StrCat(node_, ": loaded ", absl::StrJoin(images_, ", "), "\n"));
  }

 private:
  void ReadReplies() {
    call_->Read([this](const absl::StatusOr<std::optional<std::string>>& reply) {
      if (!reply.ok() || !*reply) {
        outcome_ = cluster_.Explained(reply.status());
        return cluster_.loop().Stop();
      }
      v1::LoadImageResponse response;
      if (response.ParseFromString(**reply)) {
        images_.insert(images_.end(), response.images().begin(), response.images().end());
      }
      ReadReplies();
    });
  }

  local::Connection& cluster_;
  const std::string node_;
  const std::unique_ptr<DuplexCall> call_;
  bool busy_ = false;
  std::vector<std::string> images_;
  std::optional<absl::Status> outcome_;
};

// Each part goes to all the nodes at once, so the slowest sets the pace and memory stays small.
absl::Status SendArchive(local::Connection& cluster, const std::vector<std::string>& nodes,
                         DockerSave& archive) {
  absl::StatusOr<std::string> part = archive.Next();
  if (!part.ok()) return part.status();
  std::list<Upload> uploads;
  for (const std::string& node : nodes) uploads.emplace_back(cluster, node);

  Progress progress;
  size_t sent = 0;
  while (!part->empty() && !std::ranges::all_of(uploads, &Upload::ended)) {
    progress.Show("MiB sent", (sent += part->size()) >> 20);
    v1::LoadImageRequest request;
    request.set_data(*std::move(part));
    const std::string bytes = request.SerializeAsString();
    for (Upload& upload : uploads) {
      upload.Await();
      upload.Send(bytes);
    }
    part = archive.Next();
    if (!part.ok()) return part.status();
  }
  for (Upload& upload : uploads) {
    upload.Await();
    upload.EndArchive();
  }
  progress.Clear();
  std::vector<std::string> errors;
  for (Upload& upload : uploads) {
    upload.Await();
    upload.Report(errors);
  }
  return JoinErrors(errors);
}

absl::Status LoadImages(const GlobalOptions& globals, const ImageOptions& options) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<RealNodes> real = FindRealNodes(**cluster);
  if (!real.ok()) return real.status();
  if (real->names.empty()) {
    return absl::FailedPreconditionError(
        "no node of this cluster runs containers, and a simulated node needs no images. "
        "`docker compose up` starts a cluster of real nodes");
  }
  if (const size_t skipped = real->simulated; skipped > 0) {
    Print(absl::StrCat("skipping ", skipped, " simulated node", skipped == 1 ? "\n" : "s\n"));
  }

  DockerSave archive;
  if (absl::Status status = archive.Start(options.images); !status.ok()) return status;
  return SendArchive(**cluster, real->names, archive);
}

}  // namespace

void AddImageCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<ImageOptions>();
  Command image = program.Subcommand("image", "Give images to the nodes that run containers");
  image.Option("-n,--namespace", options->ns, "Has no effect: every namespace sees every image")
      .Placeholder("NAME");
  Command load = image.Subcommand("load", "Copy images from Docker to every real node");
  load.Option("image", options->images, "As `docker images` lists them")
      .Placeholder("IMAGE")
      .Required();
  const std::string examples = R"(Examples:
  docker build -t shop:2 . && pinnace image load shop:2
  pinnace image load shop:2 redis:7

A pod that uses one needs a tag other than `latest`, or `imagePullPolicy: IfNotPresent`.)";
  image.Examples(examples);
  load.Examples(examples);
  load.OnRun([options, &globals] { return LoadImages(globals, *options); });
}

}  // namespace pinnace::cli
