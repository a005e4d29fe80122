#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/numbers.h>

#include "libs/base/subprocess.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {
namespace {

// Sends the orphaned folders one at a time, as each is measured.
class ListOrphansCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    absl::StatusOr<std::vector<v1::Orphan>> orphans = context().folders.ListOrphans();
    if (!orphans.ok()) {
      Finish(orphans.status());
      return;
    }
    orphans_ = *std::move(orphans);
    Write(v1::ListOrphansResponse(), [this] { Measure(0); });
  }

 private:
  // Another process does the work, as a large volume can take longer to walk than the node's lease
  // lasts.
  void Measure(size_t index) {
    if (index == orphans_.size()) {
      Finish(absl::OkStatus());
      return;
    }
    const std::vector<std::string> command = {
        "du", "--summarize", "--one-file-system", "--block-size=1", "--", orphans_[index].path()};
    measuring_ =
        RunProgram(context().loop, command, /*input=*/"", [this, index](const auto& output) {
          v1::ListOrphansResponse reply;
          v1::Orphan& orphan = *reply.add_orphans();
          orphan = orphans_[index];
          int64_t bytes = 0;
          if (output.ok() && absl::SimpleAtoi(output->substr(0, output->find('\t')), &bytes)) {
            orphan.set_size_bytes(bytes);
          }
          Write(reply, [this, index] { Measure(index + 1); });
        });
  }

  std::vector<v1::Orphan> orphans_;
  Handle measuring_;
};

class RemoveOrphanCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::RemoveOrphanRequest>([this](const std::optional<v1::RemoveOrphanRequest>& request) {
      if (!request) {
        Refuse("the request is missing");
        return;
      }
      const absl::Status status = context().folders.RemoveOrphan(request->uid());
      if (!status.ok()) {
        Finish(status);
        return;
      }
      Write(v1::RemoveOrphanResponse(), [this] { Finish(absl::OkStatus()); });
    });
  }
};

}  // namespace

std::unique_ptr<AgentCall> NewListOrphansCall(const CallContext& context, ServerCall call) {
  return std::make_unique<ListOrphansCall>(context, std::move(call));
}

std::unique_ptr<AgentCall> NewRemoveOrphanCall(const CallContext& context, ServerCall call) {
  return std::make_unique<RemoveOrphanCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
