#include <memory>
#include <optional>
#include <utility>

#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {
namespace {

// Replies once the node is in the state of the requested fault.
class ConfirmFaultCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::Fault>([this](const std::optional<v1::Fault>& fault) {
      if (!fault) {
        Refuse("the request is missing");
        return;
      }
      wait_ = context().confirm_fault(fault->type(), [this, fault](const absl::Status& outcome) {
        // The code is replaced, as the api-server treats some codes as a broken connection.
        if (!outcome.ok()) {
          Finish(absl::FailedPreconditionError(outcome.message()));
          return;
        }
        Write(*fault, [this] { Finish(absl::OkStatus()); });
      });
    });
  }

 private:
  Handle wait_;
};

}  // namespace

std::unique_ptr<AgentCall> NewConfirmFaultCall(const CallContext& context, ServerCall call) {
  return std::make_unique<ConfirmFaultCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
