#include <memory>
#include <optional>
#include <string>
#include <utility>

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

// Serves `kubectl logs`. An empty first reply says that the call is accepted.
class LogsCall final : public AgentCall {
 public:
  using AgentCall::AgentCall;

  void Start() override {
    Read<v1::LogsRequest>([this](const std::optional<v1::LogsRequest>& request) {
      if (!request) {
        Refuse("the call had no request");
        return;
      }
      const absl::StatusOr<LogReader::Options> options = ReadingOptions(*request);
      if (!options.ok()) {
        Finish(options.status());
        return;
      }
      options_ = *options;
      GetPod(request->namespace_(), request->pod(), [this, request](const v1::Pod& pod) {
        const absl::StatusOr<std::string> id =
            ChooseLoggedRun(pod, request->container(), request->previous());
        if (!id.ok()) {
          Finish(id.status());
          return;
        }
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
      Refuse(absl::StrCat("unable to retrieve container logs for ", kContainerIdPrefix,
                          status_request_.container_id()));
      return;
    }
    if (!reply.ok()) {
      Finish(reply.status());
      return;
    }
    reader_.emplace(reply->status().log_path(), options_);
    if (const absl::Status opened = reader_->Open(); !opened.ok()) {
      Finish(absl::InternalError(opened.message()));
      return;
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
    if (!step.ok()) {
      Finish(absl::InternalError(step.status().message()));
      return;
    }
    switch (step->progress) {
      case LogReader::Progress::kMore: {
        if (step->output.empty()) {
          SendMoreAfter(absl::ZeroDuration());
          return;
        }
        v1::LogsResponse reply;
        reply.set_data(std::move(step->output));
        Write(reply, [this] { SendMore(); });
        return;
      }
      case LogReader::Progress::kRotated:
        SendMoreAfter(kFollowPause);
        return;
      case LogReader::Progress::kCaughtUp:
        // The last lines may reach the file just after the exit, so the file is read once more.
        if (last_look_) {
          Finish(absl::OkStatus());
          return;
        }
        last_look_ = exited_;
        SendMoreAfter(kFollowPause);
        return;
      case LogReader::Progress::kDone:
        Finish(absl::OkStatus());
        return;
    }
  }

  void SendMoreAfter(absl::Duration pause) {
    pause_ = context().loop.RunAfter(pause, [this] { SendMore(); });
  }

  LogReader::Options options_;
  std::optional<LogReader> reader_;
  cri::ContainerStatusRequest status_request_;
  bool exited_ = false;     // Whether the container has exited or been removed.
  bool last_look_ = false;  // Whether the reader has caught up once since the exit.
  Handle status_check_;
  Timer pause_;
};

}  // namespace

std::unique_ptr<AgentCall> NewLogsCall(const CallContext& context, ServerCall call) {
  return std::make_unique<LogsCall>(context, std::move(call));
}

}  // namespace pinnace::kubelet_agent
