#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "tools/local/admin/images.h"
#include "tools/local/admin/real_nodes.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/feedback.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct ImageOptions {
  std::vector<std::string> images;
  std::string ns;
};

void PrintLoaded(const std::string& node, const std::vector<std::string>& images) {
  Print(absl::StrCat(node, ": loaded ", absl::StrJoin(images, ", "), "\n"));
}

absl::Status LoadImages(const GlobalOptions& globals, const ImageOptions& options) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<local::RealNodes> real = local::FindRealNodes(**cluster);
  if (!real.ok()) return real.status();
  if (real->names.empty()) {
    return absl::FailedPreconditionError(
        "no node of this cluster runs containers, and a simulated node needs no images. "
        "`docker compose up` starts a cluster of real nodes");
  }
  if (const size_t skipped = real->simulated_count; skipped > 0) {
    Print(absl::StrCat("skipping ", skipped, " simulated node", skipped == 1 ? "\n" : "s\n"));
  }

  return local::LoadImages(**cluster, real->names, options.images, TerminalFeedback(), PrintLoaded);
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
