#include <algorithm>
#include <cstdint>

#include <absl/strings/str_cat.h>

#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_process.h"

namespace pinnace::kubelet_agent {
namespace {

class ExecCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::ExecRequest>([this](const std::optional<v1::ExecRequest>& request) {
      if (!request || !request->has_start()) return Refuse("the first request must be a start");
      start_ = request->start();
      if (start_.attach() != start_.command().empty()) {
        return Refuse("start: give either a command or attach");
      }
      GetPod(start_.namespace_(), start_.pod(), [this](const v1::Pod& pod) { FindRun(pod); });
    });
  }

 private:
  // The runtime is asked, since the pod's status may be a restart behind.
  void FindRun(const v1::Pod& pod) {
    const absl::StatusOr<const v1::Container*> container = ChooseContainer(pod, start_.container());
    if (!container.ok()) return Finish(container.status());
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
        return Write(v1::ExecResponse(), [this, id = run.id()] { Open(id); });
      }
      Refuse(absl::StrCat("container not found (\"", start_.container(), "\"): it is not running"));
    });
  }

  // A command that cannot be started fails after the call is accepted, as in Kubernetes.
  void Open(const std::string& id) {
    const ContainerProcess::Options options{
        .container_id = id, .with_input = input_open_, .tty = tty_};
    const auto on_open = [this](const absl::Status& opened) {
      if (!opened.ok()) return Finish(opened);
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
      if (!request) return CloseInput();
      if (request->has_start()) return Refuse("only the first request may be a start");
      const auto go_on = [this] { CarryInput(); };
      if (!request->input().empty() && input_open_) {
        return process_->Write(std::move(*request->mutable_input()), go_on);
      }
      if (request->has_resize() && tty_) {
        const auto fit = [](uint32_t cells) { return std::min<uint32_t>(cells, UINT16_MAX); };
        return process_->Resize(fit(request->resize().width()), fit(request->resize().height()),
                                go_on);
      }
      if (request->close_input()) CloseInput();
      go_on();
    });
  }

  void CloseInput() {
    if (std::exchange(input_open_, false)) process_->EndInput();
  }

  void CarryOutput() {
    process_->Read([this](const absl::StatusOr<v1::ExecResponse>& reply) {
      if (!reply.ok()) return Finish(reply.status());
      Write(*reply, [this, last = reply->has_exit_code()] {
        last ? Finish(absl::OkStatus()) : CarryOutput();
      });
    });
  }

  v1::ExecStart start_;
  bool tty_ = false;
  bool input_open_ = false;
  std::unique_ptr<ContainerProcess> process_;
};

}  // namespace

std::unique_ptr<AgentCall> NewExecCall(const CallContext& context, ServerCall call) {
  return std::make_unique<ExecCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
