#include "services/kubelet-agent/faults/task_control.h"

#include <csignal>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace {
namespace {

constexpr absl::Duration kTaskPatience = absl::Seconds(10);
constexpr absl::Duration kRoundPause = absl::Milliseconds(20);

containerd::ProcessRequest RequestFor(const std::string& id) {
  containerd::ProcessRequest request;
  request.set_container_id(id);
  return request;
}

}  // namespace

TaskControl::TaskControl(Environment env, Cri& cri, ContainerdApi& containerd,
                         std::function<bool()> is_making)
    : env_(env), cri_(cri), containerd_(containerd), is_making_(std::move(is_making)) {}

void TaskControl::Reach(TaskGoal goal, OnApplied done) {
  goal_ = goal;
  done_ = std::move(done);
  deadline_ = env_.clock.Now() + kTaskPatience;
  last_refusal_ = absl::OkStatus();
  ListSandboxes();
}

void TaskControl::ListSandboxes() {
  was_making_ = goal_ != TaskGoal::kRunning && is_making_();
  const auto on_reply = [this](absl::StatusOr<cri::ListPodSandboxResponse> listed) {
    if (!listed.ok()) return Finish(listed.status());
    listing_.sandboxes = *std::move(listed);
    ListContainers();
  };
  step_ =
      cri_.Call<cri::ListPodSandboxResponse>(cri::ListPodSandboxRequest(), on_reply, kTaskPatience);
}

void TaskControl::ListContainers() {
  const auto on_reply = [this](absl::StatusOr<cri::ListContainersResponse> listed) {
    if (!listed.ok()) return Finish(listed.status());
    listing_.containers = *std::move(listed);
    ListTasks();
  };
  step_ =
      cri_.Call<cri::ListContainersResponse>(cri::ListContainersRequest(), on_reply, kTaskPatience);
}

void TaskControl::ListTasks() {
  const auto on_reply = [this](const absl::StatusOr<std::string>& bytes) {
    if (!bytes.ok()) return Finish(bytes.status());
    if (listing_.tasks.ParseFromString(*bytes)) return Act();
    Finish(absl::InternalError("containerd's list of tasks cannot be read"));
  };
  containerd_.Call("tasks.v1.Tasks/List", containerd::ListTasksRequest(), on_reply, kTaskPatience);
}

void TaskControl::Act() {
  const TaskPlan plan = PlanTasks(goal_, listing_);
  if (plan.reached && !was_making_) return Finish(absl::OkStatus());
  if (env_.clock.Now() >= deadline_) {
    return Finish(absl::DeadlineExceededError(
        absl::StrCat("some containers have not followed in ", absl::FormatDuration(kTaskPatience),
                     last_refusal_.ok() ? "" : ": ", last_refusal_.message())));
  }
  for (const std::string& id : plan.kill) {
    containerd::KillRequest request;
    request.set_container_id(id);
    request.set_signal(SIGKILL);
    request.set_all(true);
    Call("tasks.v1.Tasks/Kill", request);
  }
  for (const std::string& id : plan.freeze) Call("tasks.v1.Tasks/Pause", RequestFor(id));
  AfterCalls([this, ids = plan.thaw] { Thaw(ids); });
}

void TaskControl::Thaw(const std::vector<std::string>& ids) {
  for (const std::string& id : ids) Call("tasks.v1.Tasks/Resume", RequestFor(id));
  AfterCalls([this] { step_ = env_.executor.RunAfter(kRoundPause, [this] { ListSandboxes(); }); });
}

// A refusal is no failure, as the task may just have exited. The next listing tells.
void TaskControl::Call(absl::string_view method, const Message& request) {
  ++calls_under_way_;
  const auto on_reply = [this](const absl::StatusOr<std::string>& reply) {
    if (!reply.ok()) last_refusal_ = reply.status();
    if (--calls_under_way_ == 0) std::exchange(after_calls_, nullptr)();
  };
  containerd_.Call(method, request, on_reply, kTaskPatience);
}

void TaskControl::AfterCalls(Task then) {
  if (calls_under_way_ == 0) return then();
  after_calls_ = std::move(then);
}

void TaskControl::Finish(const absl::Status& outcome) {
  listing_ = {};
  std::exchange(done_, nullptr)(outcome);
}

}  // namespace pinnace
