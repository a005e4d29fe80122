#include "services/kubelet-agent/runtimes/cri/pleg.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"

namespace pinnace::kubelet_agent {
namespace {

// The pause between relists starts short, because a container that has just been started or
// signalled is the likeliest to exit.
constexpr Backoff kRelistPause{absl::Milliseconds(25), absl::Seconds(1)};
constexpr absl::Duration kRelistTimeout = absl::Seconds(30);
constexpr int kMaxQuietRelists = 100;  // Only keeps the count from overflowing.

bool HasHigherAttempt(const Sandbox& a, const Sandbox& b) { return a.attempt > b.attempt; }

bool IsNewerOrFirstByName(const ContainerRun& a, const ContainerRun& b) {
  if (a.attempt() != b.attempt()) return a.attempt() > b.attempt();
  return a.name() < b.name();
}

}  // namespace

Pleg::Pleg(Environment env, Cri& cri, KernelLogReader read_kernel_log, OnListed on_listed)
    : env_(env),
      cri_(cri),
      read_kernel_log_(std::move(read_kernel_log)),
      on_listed_(std::move(on_listed)) {
  BeginRelist();
}

const RuntimePod& Pleg::Of(const std::string& uid) const {
  static const RuntimePod kNothing;
  const auto found = pods_.find(uid);
  return found == pods_.end() ? kNothing : found->second;
}

Handle Pleg::Relist(Task done) {
  const int64_t ticket = next_ticket_++;
  waiters_[ticket] = std::move(done);
  quiet_relists_ = 0;
  if (round_.unanswered == 0) {
    next_relist_ = env_.executor.RunAfter(absl::ZeroDuration(), [this] { BeginRelist(); });
  }
  return Handle([this, ticket] { waiters_.erase(ticket); });
}

template <typename Response, typename OnAnswer>
void Pleg::Ask(const Message& request, OnAnswer on_answer) {
  ++round_.unanswered;
  const auto on_reply = [this, on_answer](absl::StatusOr<Response> response) {
    // NotFound means only that something has been removed since it was listed.
    if (response.ok()) {
      on_answer(*response);
    } else if (!absl::IsNotFound(response.status())) {
      Log(LogLevel::kDebug, "cannot list containers: ", response.status().message());
      round_.failed = true;
    }
    --round_.unanswered;
    if (round_.unanswered == 0) Finish();
  };
  round_.calls.push_back(cri_.Call<Response>(request, on_reply, kRelistTimeout));
}

void Pleg::BeginRelist() {
  round_ = {.first_unserved_ticket = next_ticket_};
  Ask<cri::ListPodSandboxResponse>(cri::ListPodSandboxRequest(),
                                   [this](const auto& listed) { OnSandboxes(listed); });
  Ask<cri::ListContainersResponse>(cri::ListContainersRequest(),
                                   [this](const auto& listed) { OnContainers(listed); });
}

void Pleg::OnSandboxes(const cri::ListPodSandboxResponse& listed) {
  for (const cri::PodSandbox& item : listed.items()) {
    const auto uid = item.labels().find(kPodUidLabel);
    if (uid == item.labels().end()) continue;
    round_.seen.insert(item.id());
    const auto cached = latest_.sandboxes.find(item.id());
    const bool ready = item.state() == cri::SANDBOX_READY;
    if (cached != latest_.sandboxes.end() && cached->second.value.ready == ready) continue;

    cri::PodSandboxStatusRequest request;
    request.set_pod_sandbox_id(item.id());
    Ask<cri::PodSandboxStatusResponse>(request, [this, uid = uid->second](const auto& answer) {
      const cri::PodSandboxStatus& status = answer.status();
      Sandbox sandbox{.id = status.id(),
                      .attempt = status.metadata().attempt(),
                      .ready = status.state() == cri::SANDBOX_READY,
                      .ip = status.network().ip()};
      latest_.sandboxes[status.id()] = {uid, std::move(sandbox)};
      changed_.insert(uid);
    });
  }
}

void Pleg::OnContainers(const cri::ListContainersResponse& listed) {
  for (const cri::Container& item : listed.containers()) {
    const auto uid = item.labels().find(kPodUidLabel);
    if (uid == item.labels().end()) continue;
    round_.seen.insert(item.id());
    const auto cached = latest_.runs.find(item.id());
    if (cached != latest_.runs.end() && cached->second.value.status.state() == item.state()) {
      continue;
    }

    cri::ContainerStatusRequest request;
    request.set_container_id(item.id());
    Ask<cri::ContainerStatusResponse>(
        request, [this, uid = uid->second, sandbox = item.pod_sandbox_id()](const auto& answer) {
          cri::ContainerStatus status = answer.status();
          RecogniseOomKill(read_kernel_log_, status);
          latest_.runs[answer.status().id()] = {uid, {sandbox, std::move(status)}};
          changed_.insert(uid);
        });
  }
}

void Pleg::Finish() {
  const bool asked_meanwhile = !round_.failed && round_.first_unserved_ticket != next_ticket_;
  quiet_relists_ = asked_meanwhile ? 0 : std::min(quiet_relists_ + 1, kMaxQuietRelists);
  next_relist_ =
      env_.executor.RunAfter(kRelistPause.After(quiet_relists_), [this] { BeginRelist(); });
  if (round_.failed) return;

  Publish();
  const absl::btree_set<std::string> changed = std::exchange(changed_, {});
  on_listed_(changed);
  while (!waiters_.empty() && waiters_.begin()->first < round_.first_unserved_ticket) {
    Task done = std::move(waiters_.begin()->second);
    waiters_.erase(waiters_.begin());
    done();
  }
}

void Pleg::Publish() {
  known_ = true;
  const auto gone = [this](const auto& entry) {
    if (round_.seen.contains(entry.first)) return false;
    changed_.insert(entry.second.uid);
    return true;
  };
  absl::erase_if(latest_.sandboxes, gone);
  absl::erase_if(latest_.runs, gone);
  if (changed_.empty()) return;

  for (const std::string& uid : changed_) pods_.erase(uid);
  for (const auto& [id, entry] : latest_.sandboxes) {
    if (changed_.contains(entry.uid)) pods_[entry.uid].sandboxes.push_back(entry.value);
  }
  for (const auto& [id, entry] : latest_.runs) {
    if (changed_.contains(entry.uid)) pods_[entry.uid].runs.push_back(entry.value);
  }
  for (auto& [uid, pod] : pods_) {
    if (!changed_.contains(uid)) continue;
    absl::c_sort(pod.sandboxes, HasHigherAttempt);
    absl::c_sort(pod.runs, IsNewerOrFirstByName);
  }
}

}  // namespace pinnace::kubelet_agent
