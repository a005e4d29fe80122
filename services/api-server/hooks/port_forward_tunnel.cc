#include "services/api-server/hooks/port_forward_tunnel.h"

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/lifetime.h"
#include "pinnace/v1/agent.pb.h"

namespace pinnace::api_server {
namespace {

class PortForwardTransport final : public http::Transport {
 public:
  PortForwardTransport(AgentRelay& relay, const PodPort& pod, Executor& executor)
      : executor_(executor), pod_name_(pod.name) {
    v1::PortForwardStart start;
    start.set_namespace_(pod.ns);
    start.set_pod(pod.name);
    start.set_port(pod.port);
    relay.PortForward(kHookCaller, std::move(start), executor,
                      lifetime_.Guard([this](absl::StatusOr<std::unique_ptr<DuplexCall>> call) {
                        OnOpen(std::move(call));
                      }));
  }

  void Read(OnRead on_read) override {
    on_read_ = std::move(on_read);
    if (call_ != nullptr) ReadNext();
    if (!open_error_.ok()) executor_.Post(lifetime_.Guard([this] { Fail(open_error_); }));
  }

  void Write(std::string bytes) override {
    constexpr size_t kMaxMessageBytes = 64 << 10;
    for (size_t start = 0; start < bytes.size(); start += kMaxMessageBytes) {
      v1::PortForwardRequest request;
      request.set_data(bytes.substr(start, kMaxMessageBytes));
      unsent_.push_back(request.SerializeAsString());
    }
    WriteNext();
  }

 private:
  void OnOpen(absl::StatusOr<std::unique_ptr<DuplexCall>> call) {
    if (!call.ok()) {
      open_error_ = call.status();
      Fail(open_error_);
      return;
    }
    call_ = *std::move(call);
    WriteNext();
    if (on_read_) ReadNext();
  }

  void WriteNext() {
    if (call_ == nullptr || writing_ || unsent_.empty()) return;
    writing_ = true;
    std::string message = std::move(unsent_.front());
    unsent_.pop_front();
    call_->Write(std::move(message), [this] {
      writing_ = false;
      WriteNext();
    });
  }

  void ReadNext() {
    call_->Read([this](const absl::StatusOr<std::optional<std::string>>& next) {
      v1::PortForwardResponse reply;
      if (!next.ok()) {
        Fail(next.status());
      } else if (!next->has_value()) {
        Deliver(std::string());
      } else if (!reply.ParseFromString(**next)) {
        Fail(absl::InternalError("the agent's reply is not valid"));
      } else if (reply.data().empty()) {
        ReadNext();
      } else {
        Deliver(std::move(*reply.mutable_data()));
      }
    });
  }

  void Fail(const absl::Status& why) {
    Deliver(absl::UnavailableError(
        absl::StrCat("port-forward to pod \"", pod_name_, "\": ", why.message())));
  }

  void Deliver(absl::StatusOr<std::string> result) {
    OnRead on_read = std::exchange(on_read_, nullptr);
    if (on_read) on_read(std::move(result));
  }

  Executor& executor_;
  const std::string pod_name_;
  std::unique_ptr<DuplexCall> call_;  // Null until the agent has accepted the call.
  absl::Status open_error_;
  OnRead on_read_;
  std::deque<std::string> unsent_;  // Serialised PortForwardRequests.
  bool writing_ = false;
  Lifetime lifetime_;
};

}  // namespace

http::Tunnel PortForwardTunnel(AgentRelay& relay, const PodPort& pod) {
  return {.name = absl::StrCat(pod.uid, ":", pod.port), .open = [&relay, pod](Executor& executor) {
            return std::make_unique<PortForwardTransport>(relay, pod, executor);
          }};
}

}  // namespace pinnace::api_server
