#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/subprocess.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {
namespace {

// Imports an image archive. CRI cannot do that, so containerd's own command, ctr, does.
class LoadImageCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::LoadImageRequest>([this](const std::optional<v1::LoadImageRequest>& request) {
      if (!request || !request->has_node()) {
        Refuse("the first request must name the node");
        return;
      }
      Write(v1::LoadImageResponse(), [this] { AskForFlags(); });
    });
  }

 private:
  // From version 2, ctr leaves an import to the daemon and prints only a progress display, unless
  // it is given --local. Version 1.6 has no such flag.
  void AskForFlags() {
    help_ = RunProgram(context().loop, {"ctr", "images", "import", "--help"}, /*input=*/"",
                       [this](const absl::StatusOr<std::string>& help) {
                         if (!help.ok()) {
                           Report(help);
                           return;
                         }
                         Import(/*local=*/absl::StrContains(*help, "--local"));
                       });
  }

  void Import(bool local) {
    std::vector<std::string> command = {"ctr", "--address", context().containerd.socket()};
    command.insert(command.end(), {"--namespace", ContainerdApi::kNamespace, "images", "import"});
    if (local) command.emplace_back("--local");
    command.emplace_back("-");
    importer_.emplace(context().loop, command,
                      [this](const absl::StatusOr<std::string>& output) { Report(output); });
    CarryArchive();
  }

  void CarryArchive() {
    Read<v1::LoadImageRequest>([this](std::optional<v1::LoadImageRequest> request) {
      if (!request) {
        importer_->EndWriting();
        return;
      }
      if (request->has_node()) {
        Refuse("only the first request may name the node");
        return;
      }
      importer_->Write(std::move(*request->mutable_data()), [this] { CarryArchive(); });
    });
  }

  // For each image, ctr prints "unpacking NAME (DIGEST)...done".
  void Report(const absl::StatusOr<std::string>& output) {
    if (!output.ok()) {
      Finish(absl::UnknownError(
          absl::StrCat("cannot import the archive: ", output.status().message())));
      return;
    }
    v1::LoadImageResponse reply;
    for (absl::string_view line : absl::StrSplit(*output, '\n')) {
      if (!absl::ConsumePrefix(&line, "unpacking ")) continue;
      reply.add_images(std::string(line.substr(0, line.find(' '))));
    }
    if (reply.images().empty()) {
      Refuse("the archive has no image with a name: make it with `docker save NAME:TAG`");
      return;
    }
    Write(reply, [this] { Finish(absl::OkStatus()); });
  }

  Handle help_;
  std::optional<Subprocess> importer_;
};

}  // namespace

std::unique_ptr<AgentCall> NewLoadImageCall(const CallContext& context, ServerCall call) {
  return std::make_unique<LoadImageCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
