#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/spdy/kubernetes.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/runtime_streams.h"

namespace pinnace::kubelet_agent {
namespace {

// Serves one connection of `kubectl port-forward`. An empty first reply says that it is accepted.
class PortForwardCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::PortForwardRequest>([this](const std::optional<v1::PortForwardRequest>& request) {
      if (!request || !request->has_start()) {
        Refuse("the first request must be a start");
        return;
      }
      start_ = request->start();
      if (start_.port() < 1 || start_.port() > UINT16_MAX) {
        Refuse("start.port: must be between 1 and 65535");
        return;
      }
      GetPod(start_.namespace_(), start_.pod(), [this](const v1::Pod& pod) { FindSandbox(pod); });
    });
  }

 private:
  void FindSandbox(const v1::Pod& pod) {
    cri::ListPodSandboxRequest request;
    (*request.mutable_filter()->mutable_label_selector())[kPodUidLabel] = pod.metadata().uid();
    AskRuntime<cri::ListPodSandboxResponse>(request, [this](const auto& listed) {
      for (const cri::PodSandbox& sandbox : listed.items()) {
        if (sandbox.state() == cri::SANDBOX_READY) {
          AskForUrl(sandbox.id());
          return;
        }
      }
      Refuse(absl::StrCat("pod \"", start_.pod(), "\" is not running"));
    });
  }

  void AskForUrl(const std::string& id) {
    cri::PortForwardRequest request;
    request.set_pod_sandbox_id(id);
    request.add_port(start_.port());
    AskRuntime<cri::PortForwardResponse>(request,
                                         [this](const auto& response) { Connect(response.url()); });
  }

  void Connect(const std::string& url) {
    RuntimeStreams::Options options{.url = url,
                                    .protocol = spdy::kPortForwardProtocol,
                                    .streams = {spdy::kErrorStream, spdy::kDataStream},
                                    .headers = {{spdy::kPortHeader, absl::StrCat(start_.port())},
                                                {spdy::kRequestIdHeader, "0"}}};
    streams_.emplace(context().loop, std::move(options), [this](const absl::Status& opened) {
      if (!opened.ok()) {
        Finish(opened);
        return;
      }
      Write(v1::PortForwardResponse(), [this] { CarryFromPod(); });
      CarryToPod();
    });
  }

  void CarryToPod() {
    Read<v1::PortForwardRequest>([this](std::optional<v1::PortForwardRequest> request) {
      if (!request) {
        streams_->EndWriting(spdy::kDataStream);
        return;
      }
      if (request->has_start()) {
        Refuse("only the first request may be a start");
        return;
      }
      if (request->data().empty()) {
        CarryToPod();
        return;
      }
      streams_->Write(spdy::kDataStream, std::move(*request->mutable_data()),
                      [this] { CarryToPod(); });
    });
  }

  // The runtime ends the error stream when it is done with the connection. An empty stream means
  // success.
  void CarryFromPod() {
    streams_->Read([this](absl::StatusOr<RuntimeStreams::Piece> piece) {
      if (!piece.ok()) {
        Finish(piece.status());
        return;
      }
      if (piece->stream == spdy::kErrorStream) {
        error_ += piece->data;
        if (!piece->last) {
          CarryFromPod();
          return;
        }
        Finish(error_.empty() ? absl::OkStatus() : absl::UnknownError(error_));
        return;
      }
      if (piece->data.empty()) {
        CarryFromPod();
        return;
      }
      v1::PortForwardResponse reply;
      reply.set_data(std::move(piece->data));
      Write(reply, [this] { CarryFromPod(); });
    });
  }

  v1::PortForwardStart start_;
  std::optional<RuntimeStreams> streams_;
  std::string error_;
};

}  // namespace

std::unique_ptr<AgentCall> NewPortForwardCall(const CallContext& context, ServerCall call) {
  return std::make_unique<PortForwardCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
