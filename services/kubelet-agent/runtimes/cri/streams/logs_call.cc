#include <absl/strings/str_cat.h>

#include "libs/object/times.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"
#include "services/kubelet-agent/runtimes/cri/streams/log_reader.h"

namespace pinnace::kubelet_agent {
namespace {

// How often a follower that has caught up looks at the file, and at the container.
constexpr absl::Duration kFollowPause = absl::Milliseconds(100);
constexpr absl::Duration kExitCheckPeriod = absl::Milliseconds(500);

absl::StatusOr<LogReader::Options> ReadingOptions(const v1::LogsRequest& request) {
  LogReader::Options options{.printing = {.timestamps = request.timestamps()},
                             .follow = request.follow()};
  if (request.has_since_time()) options.printing.since = FromTimestamp(request.since_time());
  if (request.has_tail_lines()) {
    if (request.tail_lines() < 0) return BadRequestError("tail_lines: must be 0 or more");
    options.tail_lines = request.tail_lines();
  }
  if (request.has_limit_bytes()) {
    if (request.limit_bytes() < 1) return BadRequestError("limit_bytes: must be 1 or more");
    options.printing.limit_bytes = request.limit_bytes();
  }
  return options;
}

class LogsCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::LogsRequest>([this](const std::optional<v1::LogsRequest>& request) {
      if (!request) return Refuse("the call had no request");
      const absl::StatusOr<LogReader::Options> options = ReadingOptions(*request);
      if (!options.ok()) return Finish(options.status());
      options_ = *options;
      GetPod(request->namespace_(), request->pod(), [this, request](const v1::Pod& pod) {
        const absl::StatusOr<std::string> id =
            ChooseLoggedRun(pod, request->container(), request->previous());
        if (!id.ok()) return Finish(id.status());
        status_request_.set_container_id(*id);
        AskStatus(&LogsCall::Open);
      });
    });
  }

 private:
  using StatusReply = absl::StatusOr<cri::ContainerStatusResponse>;

  void AskStatus(void (LogsCall::*then)(const StatusReply&)) {
    status_check_ = context().cri.Call<cri::ContainerStatusResponse>(
        status_request_, [this, then](const StatusReply& reply) { (this->*then)(reply); });
  }

  void Open(const StatusReply& reply) {
    if (absl::IsNotFound(reply.status())) {
      return Refuse(absl::StrCat("unable to retrieve container logs for ", kContainerIdPrefix,
                                 status_request_.container_id()));
    }
    if (!reply.ok()) return Finish(reply.status());
    reader_.emplace(reply->status().log_path(), options_);
    if (const absl::Status opened = reader_->Open(); !opened.ok()) {
      return Finish(absl::InternalError(opened.message()));
    }
    if (options_.follow) WatchForExit(reply);
    Write(v1::LogsResponse(), [this] { SendMore(); });
  }

  // A container outlives a runtime that is being restarted, so most errors say nothing about it.
  void WatchForExit(const StatusReply& reply) {
    exited_ = reply.ok() ? reply->status().state() == cri::CONTAINER_EXITED
                         : absl::IsNotFound(reply.status());
    if (exited_) return;
    status_check_ =
        context().loop.RunAfter(kExitCheckPeriod, [this] { AskStatus(&LogsCall::WatchForExit); });
  }

  void SendMore() {
    absl::StatusOr<LogReader::Step> step = reader_->Next();
    if (!step.ok()) return Finish(absl::InternalError(step.status().message()));
    switch (step->progress) {
      case LogReader::Progress::kMore: {
        if (step->output.empty()) return SendMoreAfter(absl::ZeroDuration());
        v1::LogsResponse reply;
        reply.set_data(std::move(step->output));
        return Write(reply, [this] { SendMore(); });
      }
      case LogReader::Progress::kRotated:
        return SendMoreAfter(kFollowPause);
      case LogReader::Progress::kCaughtUp:
        // The last lines may reach the file just after the exit, so it gets one more look.
        if (std::exchange(last_look_, exited_)) return Finish(absl::OkStatus());
        return SendMoreAfter(kFollowPause);
      case LogReader::Progress::kDone:
        return Finish(absl::OkStatus());
    }
  }

  void SendMoreAfter(absl::Duration pause) {
    pause_ = context().loop.RunAfter(pause, [this] { SendMore(); });
  }

  LogReader::Options options_;
  std::optional<LogReader> reader_;
  cri::ContainerStatusRequest status_request_;
  bool exited_ = false;
  bool last_look_ = false;
  Handle status_check_;
  Timer pause_;
};

}  // namespace

std::unique_ptr<AgentCall> NewLogsCall(const CallContext& context, ServerCall call) {
  return std::make_unique<LogsCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
