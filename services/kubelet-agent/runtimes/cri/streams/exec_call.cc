#include <algorithm>
#include <cstdint>

#include <absl/strings/str_cat.h>

#include "libs/spdy/kubernetes.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"
#include "services/kubelet-agent/runtimes/cri/streams/runtime_streams.h"

namespace pinnace {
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
        if (run.state() == cri::CONTAINER_RUNNING) return AskForUrl(run.id());
      }
      Refuse(absl::StrCat("container not found (\"", start_.container(), "\"): it is not running"));
    });
  }

  template <typename Request>
  Request StreamsRequest(const std::string& id) const {
    Request request;
    request.set_container_id(id);
    request.set_tty(tty_);
    request.set_open_stdin(input_open_);
    request.set_open_stdout(true);
    request.set_open_stderr(!tty_);
    return request;
  }

  void AskForUrl(const std::string& id) {
    const auto connect = [this](const auto& response) { Connect(response.url()); };
    if (start_.attach()) {
      return AskRuntime<cri::AttachResponse>(StreamsRequest<cri::AttachRequest>(id), connect);
    }
    auto request = StreamsRequest<cri::ExecRequest>(id);
    *request.mutable_cmd() = start_.command();
    AskRuntime<cri::ExecResponse>(request, connect);
  }

  void Connect(const std::string& url) {
    RuntimeStreams::Options options{.url = url,
                                    .protocol = spdy::kExecProtocol,
                                    .streams = {spdy::kErrorStream, spdy::kStdoutStream,
                                                tty_ ? spdy::kResizeStream : spdy::kStderrStream}};
    if (input_open_) options.streams.emplace_back(spdy::kStdinStream);
    streams_.emplace(context().loop, std::move(options), [this](const absl::Status& opened) {
      if (!opened.ok()) return Finish(opened);
      Write(v1::ExecResponse(), [this] { CarryOutput(); });
      CarryInput();
    });
  }

  void CarryInput() {
    Read<v1::ExecRequest>([this](std::optional<v1::ExecRequest> request) {
      if (!request) return CloseInput();
      if (request->has_start()) return Refuse("only the first request may be a start");
      if (request->has_input() && input_open_) {
        return Pass(spdy::kStdinStream, std::move(*request->mutable_input()));
      }
      if (request->has_resize() && tty_) {
        const auto fit = [](uint32_t cells) { return std::min<uint32_t>(cells, UINT16_MAX); };
        return Pass(spdy::kResizeStream, spdy::WriteTerminalSize(fit(request->resize().width()),
                                                                 fit(request->resize().height())));
      }
      if (request->close_input()) CloseInput();
      CarryInput();
    });
  }

  void Pass(absl::string_view stream, std::string data) {
    if (data.empty()) return CarryInput();
    streams_->Write(stream, std::move(data), [this] { CarryInput(); });
  }

  void CloseInput() {
    if (std::exchange(input_open_, false)) streams_->EndWriting(spdy::kStdinStream);
  }

  // The runtime sends the exit status after all output.
  void CarryOutput() {
    streams_->Read([this](absl::StatusOr<RuntimeStreams::Piece> piece) {
      if (!piece.ok()) return exit_status_.empty() ? Finish(piece.status()) : ReportExit();
      if (piece->stream == spdy::kErrorStream) {
        exit_status_ += piece->data;
        return piece->last ? ReportExit() : CarryOutput();
      }
      if (piece->data.empty()) return CarryOutput();
      v1::ExecResponse reply;
      if (piece->stream == spdy::kStderrStream) {
        reply.set_error_output(std::move(piece->data));
      } else {
        reply.set_output(std::move(piece->data));
      }
      Write(reply, [this] { CarryOutput(); });
    });
  }

  void ReportExit() {
    const absl::StatusOr<int> code = spdy::ReadExitStatus(exit_status_);
    if (!code.ok()) return Finish(code.status());
    v1::ExecResponse reply;
    reply.set_exit_code(*code);
    Write(reply, [this] { Finish(absl::OkStatus()); });
  }

  v1::ExecStart start_;
  bool tty_ = false;
  bool input_open_ = false;
  std::optional<RuntimeStreams> streams_;
  std::string exit_status_;
};

}  // namespace

std::unique_ptr<AgentCall> NewExecCall(const CallContext& context, ServerCall call) {
  return std::make_unique<ExecCall>(context, std::move(call));
}

}  // namespace pinnace
