#include "tests/torture/actors.h"

#include <absl/strings/match.h>

#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "services/kubelet-agent/agent.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"
#include "tests/torture/custom_writes.h"
#include "tests/torture/random_writes.h"

namespace pinnace::torture {
namespace {

struct Habits {
  Write (*next_write)(Random&, const api_server::MemoryDisk&) = nullptr;
  uint64_t longest_pause_ms = 0;
};

class User {
 public:
  User(Environment env, Client& client, Habits habits, const api_server::MemoryDisk& disk,
       Invariants& invariants)
      : env_(env), client_(client), habits_(habits), disk_(disk), invariants_(invariants) {
    Act();
  }

 private:
  void Act() {
    const Write write = habits_.next_write(env_.random, disk_);
    invariants_.OnSending(write);
    client_.Commit({.writes = {write}}, [this, write](const auto& results) {
      if (results.ok()) invariants_.OnAcknowledged(write, results->front());
    });
    // Half the pauses are under 10 ms, so that a write often arrives while the controllers are
    // still acting on the previous write.
    const uint64_t longest = env_.random.Below(2) == 0 ? 10 : habits_.longest_pause_ms;
    next_ =
        env_.executor.RunAfter(absl::Milliseconds(env_.random.Below(longest)), [this] { Act(); });
  }

  Environment env_;
  Client& client_;
  const Habits habits_;
  const api_server::MemoryDisk& disk_;
  Invariants& invariants_;
  Timer next_;
};

class Watcher {
 public:
  Watcher(Environment env, Client& client, Invariants& invariants)
      : informer_(env, client), invariants_(invariants) {
    for (const Kind* kind : BuiltInKinds()) informer_.Ignore(*kind);
    for (const Kind* kind : Invariants::kWatched) informer_.Follow({kind});
    informer_.OnChangeOfOtherKinds([](const ObjectPtr&, const ObjectPtr&) {});
    informer_.OnChange(
        kinds::kPod, [env, &client](const ObjectPtr& before, const ObjectPtr& after) {
          if (before != nullptr || !absl::StartsWith(after->name(), kBarePodPrefix)) return;
          const std::string node = absl::StrCat("node-", 1 + env.random.Below(kMinNodes));
          client.Commit({.writes = {Write::ToBind(*after, node)}}, [](const auto&) {});
        });
    AwaitNextBatch();
    informer_.Start();
  }

 private:
  void AwaitNextBatch() {
    informer_.WhenAt(informer_.revision() + 1, [this] {
      invariants_.OnWatcherAdvanced(informer_);
      AwaitNextBatch();
    });
  }

  Informer informer_;
  Invariants& invariants_;
};

class ReportedPod final : public kubelet_agent::RunningPod {
 public:
  ReportedPod(std::unique_ptr<kubelet_agent::RunningPod> inner, std::string name,
              Invariants& invariants)
      : inner_(std::move(inner)) {
    invariants.OnRunning(name, true);
    running_ = Handle([&invariants, name = std::move(name)] { invariants.OnRunning(name, false); });
  }

  std::optional<kubelet_agent::PodState> Sync(const v1::Pod& pod) override {
    std::optional<kubelet_agent::PodState> state = inner_->Sync(pod);
    if (state && state->ended) running_.Cancel();
    return state;
  }
  void Stop(absl::Duration grace) override { inner_->Stop(grace); }

 private:
  const std::unique_ptr<kubelet_agent::RunningPod> inner_;
  Handle running_;
};

class WatchedNode final : public kubelet_agent::Runtime {
 public:
  WatchedNode(Environment env, Client& client, const v1::Node& node, Invariants& invariants)
      : inner_(env), invariants_(invariants) {
    agent_.emplace(env, client, *this, std::vector{node});
  }

  void Describe(v1::Node& node) override { inner_.Describe(node); }
  bool FollowNode(const Object& node) override { return inner_.FollowNode(node); }
  std::optional<std::string> NextBootId(const std::string& node) override {
    return inner_.NextBootId(node);
  }
  std::unique_ptr<kubelet_agent::RunningPod> Run(const v1::Pod& pod,
                                                 kubelet_agent::PodListener listener) override {
    std::unique_ptr<kubelet_agent::RunningPod> running = inner_.Run(pod, std::move(listener));
    const auto& owners = pod.metadata().owner_references();
    if (owners.empty() || owners[0].kind() != kinds::kStatefulSet.name) return running;
    return std::make_unique<ReportedPod>(std::move(running), pod.metadata().name(), invariants_);
  }

 private:
  kubelet_agent::SimulatedRuntime inner_;
  Invariants& invariants_;
  std::optional<kubelet_agent::Agent> agent_;
};

void AddUserWith(Habits habits, VirtualCluster& cluster, const std::string& name,
                 Invariants& invariants) {
  cluster.AddProcess({Identity::Role::kAdmin, name}, [habits, &cluster, &invariants](
                                                         Environment env, Client& client) {
    return std::make_shared<User>(env, client, habits, cluster.disk(), invariants);
  });
}

}  // namespace

void AddUser(VirtualCluster& cluster, const std::string& name, Invariants& invariants) {
  AddUserWith({.next_write = RandomWrite, .longest_pause_ms = 1500}, cluster, name, invariants);
}

void AddOperator(VirtualCluster& cluster, const std::string& name, Invariants& invariants) {
  AddUserWith({.next_write = RandomCustomWrite, .longest_pause_ms = 800}, cluster, name,
              invariants);
}

void AddWatcher(VirtualCluster& cluster, const std::string& name, Invariants& invariants) {
  cluster.AddProcess({Identity::Role::kAdmin, name}, [&](Environment env, Client& client) {
    return std::make_shared<Watcher>(env, client, invariants);
  });
}

void AddWatchedNode(VirtualCluster& cluster, const v1::Node& node, Invariants& invariants) {
  const std::string& name = node.metadata().name();
  cluster.AddProcess({Identity::Role::kAgent, name, {name}},
                     [node, &invariants](Environment env, Client& client) {
                       return std::make_shared<WatchedNode>(env, client, node, invariants);
                     });
}

}  // namespace pinnace::torture
