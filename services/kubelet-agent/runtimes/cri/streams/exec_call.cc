#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_process.h"

namespace pinnace::kubelet_agent {
namespace {

// Serves `kubectl exec` and `kubectl attach`. An empty first reply says that the call is accepted.
class ExecCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::ExecRequest>([this](const std::optional<v1::ExecRequest>& request) {
      if (!request || !request->has_start()) {
        Refuse("the first request must be a start");
        return;
      }
      start_ = request->start();
      const bool has_command = !start_.command().empty();
      if (start_.attach() == has_command) {
        Refuse("start: give either a command or attach");
        return;
      }
      GetPod(start_.namespace_(), start_.pod(), [this](const v1::Pod& pod) { FindRun(pod); });
    });
  }

 private:
  // Finds the container's current run. The runtime is asked, since the pod's status may be a
  // restart behind.
  void FindRun(const v1::Pod& pod) {
    const absl::StatusOr<const v1::Container*> container = ChooseContainer(pod, start_.container());
    if (!container.ok()) {
      Finish(container.status());
      return;
    }
    start_.set_container((*container)->name());
    // A process that is already running has the terminal and input that it was started with.
    tty_ = start_.attach() ? (*container)->tty() : start_.tty();
    input_open_ = start_.with_input() && (!start_.attach() || (*container)->stdin());

    cri::ListContainersRequest request;
    auto& labels = *request.mutable_filter()->mutable_label_selector();
    labels[kPodUidLabel] = pod.metadata().uid();
    labels[kContainerNameLabel] = start_.container();
    AskRuntime<cri::ListContainersResponse>(request, [this](const auto& listed) {
      for (const cri::Container& run : listed.containers()) {
        if (run.state() != cri::CONTAINER_RUNNING) continue;
        Write(v1::ExecResponse(), [this, id = run.id()] { Open(id); });
        return;
      }
      Refuse(absl::StrCat("container not found (\"", start_.container(), "\"): it is not running"));
    });
  }

  // A command that cannot be started fails after the call is accepted, as in Kubernetes.
  void Open(const std::string& id) {
    const ContainerProcess::Options options{
        .container_id = id, .with_input = input_open_, .tty = tty_};
    const auto on_open = [this](const absl::Status& opened) {
      if (!opened.ok()) {
        Finish(opened);
        return;
      }
      CarryOutput();
      CarryInput();
    };
    process_ = start_.attach()
                   ? AttachToContainer(context(), options, on_open)
                   : RunCommand(context(), options,
                                {start_.command().begin(), start_.command().end()}, on_open);
  }

  void CarryInput() {
    Read<v1::ExecRequest>([this](std::optional<v1::ExecRequest> request) {
      if (!request) {
        CloseInput();
        return;
      }
      if (request->has_start()) {
        Refuse("only the first request may be a start");
        return;
      }
      const auto go_on = [this] { CarryInput(); };
      if (!request->input().empty() && input_open_) {
        process_->Write(std::move(*request->mutable_input()), go_on);
        return;
      }
      if (request->has_resize() && tty_) {
        const auto fit = [](uint32_t cells) { return std::min<uint32_t>(cells, UINT16_MAX); };
        process_->Resize(fit(request->resize().width()), fit(request->resize().height()), go_on);
        return;
      }
      if (request->close_input()) CloseInput();
      go_on();
    });
  }

  void CloseInput() {
    if (!input_open_) return;
    input_open_ = false;
    process_->EndInput();
  }

  void CarryOutput() {
    process_->Read([this](const absl::StatusOr<v1::ExecResponse>& reply) {
      if (!reply.ok()) {
        Finish(reply.status());
        return;
      }
      Write(*reply, [this, last = reply->has_exit_code()] {
        if (last) {
          Finish(absl::OkStatus());
        } else {
          CarryOutput();
        }
      });
    });
  }

  v1::ExecStart start_;
  bool tty_ = false;
  bool input_open_ = false;  // Whether the process has an input that is not closed yet.
  std::unique_ptr<ContainerProcess> process_;
};

}  // namespace

std::unique_ptr<AgentCall> NewExecCall(const CallContext& context, ServerCall call) {
  return std::make_unique<ExecCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
