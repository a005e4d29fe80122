#include "tools/drill/clusters/real_target_cluster.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "libs/object/well_known.h"
#include "tools/inspect/explain/live.h"
#include "tools/inspect/workload_index.h"
#include "tools/local/fault_calls.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kPollPeriod = absl::Milliseconds(10);
constexpr absl::Duration kServerTimeout = absl::Minutes(1);

std::atomic<bool> interrupted = false;

}  // namespace

RealTargetCluster::RealTargetCluster() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const auto former = std::signal(signal, [](int) { interrupted = true; });
    signal_handlers_.emplace_back([signal, former] { std::signal(signal, former); });
  }
}

RealTargetCluster::~RealTargetCluster() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

absl::Status RealTargetCluster::MakeFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "pinnace-drill-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) {
    return absl::ErrnoToStatus(error ? error.value() : errno,
                               "cannot make a temporary folder; check $TMPDIR");
  }
  folder_ = std::filesystem::absolute(name, error);
  CleanUpIfKilled({});
  return absl::OkStatus();
}

// The cleaner is a helper process that waits for the end of its input, which comes when this
// program ends. Deleting the folder ends a local cluster's processes. Those processes may write
// into the folder until they end, so a first attempt to delete it can fail.
void RealTargetCluster::CleanUpIfKilled(const std::vector<std::string>& command) {
  constexpr char kScript[] =
      R"(exec >/dev/null 2>&1; read -r _; "$@"; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; })";
  std::vector<std::string> words = {"setsid", "sh", "-c", kScript, folder_};
  words.insert(words.end(), command.begin(), command.end());
  cleaner_.emplace(cleaner_loop_, words, [](const absl::StatusOr<std::string>&) {});
}

absl::Status RealTargetCluster::Connect(const std::filesystem::path& cluster) {
  absl::StatusOr<std::unique_ptr<local::Connection>> connection = local::Connection::Open(cluster);
  if (!connection.ok()) return connection.status();
  connection_ = *std::move(connection);
  informer_ = std::make_unique<Informer>(connection_->loop().environment(), connection_->client());
  const auto notify = [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (observer_) observer_(before, after);
  };
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) informer_->OnChange(*kind, notify);
  informer_->OnChange(kinds::kLease, notify);
  // The drill's custom kinds are not defined yet, so they cannot be followed by name.
  informer_->OnChangeOfOtherKinds(notify);
  informer_->Ignore(kinds::kEvent);
  informer_->Start();
  return Await([this] { return informer_->connected(); });
}

void RealTargetCluster::Observe(Observer observer) {
  observer_ = std::move(observer);
  if (informer_ == nullptr) return;  // The cluster did not start.
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) {
    for (const auto& [key, object] : informer_->cache(*kind)) observer_(nullptr, object);
  }
}

absl::StatusOr<bool> RealTargetCluster::RunUntil(absl::FunctionRef<bool()> done,
                                                 absl::Duration limit) {
  EventLoop& loop = connection_->loop();
  const absl::Time deadline = Now() + limit;
  while (!interrupted) {
    if (done()) return true;
    if (Now() >= deadline) return false;
    const Timer pause =
        loop.RunAfter(std::min(kPollPeriod, deadline - Now()), [&] { loop.Stop(); });
    loop.Run();
  }
  return absl::CancelledError("interrupted");
}

absl::Status RealTargetCluster::Await(absl::FunctionRef<bool()> done) {
  const absl::StatusOr<bool> in_time = RunUntil(done, kServerTimeout);
  if (!in_time.ok() || *in_time) return in_time.status();
  return absl::DeadlineExceededError("the api-server does not answer");
}

absl::StatusOr<std::string> RealTargetCluster::Execute(const std::vector<std::string>& command) {
  std::optional<EventLoop> own_loop;
  if (connection_ == nullptr) own_loop.emplace();
  EventLoop& loop = own_loop ? *own_loop : connection_->loop();
  // The program gets a session of its own, so that Ctrl-C leaves nothing half made or half removed.
  std::vector<std::string> words = {"setsid", "--wait"};
  words.insert(words.end(), command.begin(), command.end());
  std::optional<absl::StatusOr<std::string>> output;
  const Handle program = RunProgram(loop, words, "", [&](absl::StatusOr<std::string> result) {
    output = std::move(result);
    loop.Stop();
  });
  while (!output) loop.Run();
  return *std::move(output);
}

absl::StatusOr<std::vector<WriteResult>> RealTargetCluster::Commit(WriteBatch batch) {
  batch.advance_watches = true;
  absl::StatusOr<std::vector<WriteResult>> results = connection_->Commit(std::move(batch));
  if (!results.ok() || results->empty()) return results;
  const Revision last = std::ranges::max(*results, {}, &WriteResult::revision).revision;
  const absl::Status seen = Await([&] { return informer_->revision() >= last; });
  if (!seen.ok()) return seen;
  return results;
}

absl::StatusOr<v1::ExplainResponse> RealTargetCluster::Explain(const ObjectKey& pod) {
  return inspect::ExplainLivePod(*connection_, pod);
}

bool RealTargetCluster::IsForProcess(const v1::Fault& fault) const {
  return Halts(fault.type()) && HasProcess(ProcessOf(fault));
}

absl::Status RealTargetCluster::Inject(const std::vector<v1::Fault>& faults) {
  absl::Status status;
  std::vector<std::string> processes;
  for (const v1::Fault& fault : faults) {
    if (IsForProcess(fault)) {
      processes.push_back(ProcessOf(fault));
    } else {
      status.Update(local::InjectFault(*connection_, fault).status());
    }
  }
  if (processes.empty() || !status.ok()) return status;
  const Control control = faults[0].type() == v1::Fault::STOP ? Control::kKill : Control::kFreeze;
  return ControlProcesses(control, processes);
}

absl::Status RealTargetCluster::Heal(const v1::Fault& fault) {
  if (!IsForProcess(fault)) return local::HealFault(*connection_, fault.target()).status();
  const Control control = fault.type() == v1::Fault::STOP ? Control::kStart : Control::kThaw;
  absl::Status status = ControlProcesses(control, {ProcessOf(fault)});
  if (!status.ok() || fault.target() != kApiServerName) return status;
  // The watch may not have noticed yet that it is broken, so each connection is also tried.
  return Await([this] {
    return local::ListFaults(*connection_).ok() &&
           connection_->Get(kinds::kNamespace, {.name = kSystemNamespace}).ok() &&
           informer_->connected();
  });
}

}  // namespace pinnace::drill
