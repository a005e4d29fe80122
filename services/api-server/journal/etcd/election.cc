#include "services/api-server/journal/etcd/election.h"

#include <ctime>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/base/random.h"
#include "libs/base/sleep.h"

namespace pinnace::api_server {
namespace {

constexpr absl::Duration kHeartbeatPeriod = absl::Milliseconds(250);
constexpr absl::Duration kPollPeriod = absl::Milliseconds(200);
// How many polls without a heartbeat show the leader to be gone. Only polls that etcd answers
// count, so that a time without a quorum deposes nobody.
constexpr int kSilentPolls = 7;
// How long a new leader waits for its predecessor's reads to end. It exceeds kReadValidity by a
// tenth.
constexpr absl::Duration kHandover = absl::Milliseconds(1500);
// How long after a heartbeat the leader may serve reads.
constexpr absl::Duration kReadValidity = absl::Milliseconds(1350);
// How long a term lasts without a heartbeat, which is long enough for etcd to elect a leader of its
// own.
constexpr absl::Duration kTermValidity = absl::Seconds(3);
constexpr absl::Duration kEtcdSilenceLimit = absl::Seconds(2);
constexpr absl::Duration kElectionRetry = absl::Milliseconds(20);

// Returns the time since the machine booted. Unlike the steady clock, it runs on while the machine
// is suspended.
absl::Duration SinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return absl::DurationFromTimespec(now);
}

std::string ProblemWithEtcd(const absl::Status& error) {
  if (Etcd::IsRefusal(error)) return std::string(error.message());
  return absl::StrCat("no quorum of etcd answers (", error.message(), ")");
}

}  // namespace

EtcdElection::EtcdElection(Etcd& etcd, std::string key, storage::Leader self, OnRival on_rival,
                           OnRefusal on_refusal)
    : etcd_(etcd),
      key_(std::move(key)),
      on_rival_(std::move(on_rival)),
      on_refusal_(std::move(on_refusal)),
      self_(std::move(self)),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          Campaign(stop);
          Hold(stop);
        }
      }) {}

std::optional<EtcdTerm> EtcdElection::AwaitTerm(const std::stop_token& stop) const {
  do {
    const std::lock_guard lock(mutex_);
    if (term_ && SinceBoot() >= serve_from_) return term_;
  } while (SleepUnlessStopped(stop, kElectionRetry));
  return std::nullopt;
}

absl::Status EtcdElection::Check(const EtcdTerm& term) const {
  const std::lock_guard lock(mutex_);
  if (!term_ || term_->id != term.id) {
    return absl::AbortedError(absl::StrCat("this api-server is not active: ", problem_));
  }
  if (SinceBoot() - confirmed_ < kReadValidity) return absl::OkStatus();
  return absl::UnavailableError("this api-server has lost touch with a quorum of etcd");
}

void EtcdElection::End(const EtcdTerm& term) {
  const std::lock_guard lock(mutex_);
  if (term_ && term_->id == term.id) term_.reset();
}

void EtcdElection::Resign() {
  thread_.request_stop();
  thread_.join();
  // A successor that finds the key vacant serves at once. So an api-server may vacate the key only
  // if it has itself waited for its predecessor's reads to end.
  if (served_value_.empty()) return;
  storage::Leader vacancy;
  vacancy.set_format(kEtcdFormat);
  etcd_.Commit(EtcdTxn().IfValue(key_, served_value_).Put(key_, vacancy.SerializeAsString()))
      .IgnoreError();
}

void EtcdElection::Campaign(const std::stop_token& stop) {
  int64_t last_heartbeat = -1;
  int silent_polls = 0;
  bool refused = false;
  absl::Duration answered = SinceBoot();
  do {
    const absl::StatusOr<etcdserverpb::KeyValue> seen = etcd_.Get(key_);
    if (!seen.ok()) {
      SetProblem(ProblemWithEtcd(seen.status()));
      if (Etcd::IsRefusal(seen.status())) RefuseIfStarting(seen.status());
      silent_polls = 0;
      // The leader may have been lost along with etcd's quorum. Callers then get this api-server's
      // error, and are no longer forwarded to the leader.
      if (SinceBoot() - answered > kEtcdSilenceLimit) on_rival_(nullptr);
      continue;
    }
    answered = SinceBoot();
    silent_polls = seen->mod_revision() == last_heartbeat ? silent_polls + 1 : 0;
    if (silent_polls == 0 && last_heartbeat >= 0) starting_ = false;
    last_heartbeat = seen->mod_revision();
    storage::Leader leader;
    leader.ParseFromString(seen->value());
    const bool vacant =
        leader.term().empty() || seen->value() == claimed_value_ || seen->value() == served_value_;
    const bool rival = !vacant && leader.grpc_address() != self_.grpc_address();
    const absl::Status readable = CheckEtcdFormat(leader.format());
    const bool leader_may_live = !vacant && silent_polls < kSilentPolls;
    if (!readable.ok() && !leader_may_live) RefuseIfStarting(readable);
    if (!readable.ok() || leader_may_live) {
      on_rival_(rival ? &leader : nullptr);
      if (!readable.ok()) {
        SetProblem(std::string(readable.message()));
      } else if (rival) {
        SetProblem("the one at " + leader.grpc_address() + " is");
      } else {
        SetProblem("it is about to take over");
      }
      continue;
    }
    // The rival is forgotten before the claim, or two api-servers could forward to each other. The
    // exception is an etcd that refuses writes, as when it is full: the leader then lives on with
    // no heartbeat.
    if (!refused) on_rival_(nullptr);
    const absl::Status claimed = Claim(*seen);
    refused = Etcd::IsRefusal(claimed);
    on_rival_(refused && rival ? &leader : nullptr);
    if (refused && !rival) RefuseIfStarting(claimed);
    if (claimed.ok()) {
      starting_ = false;
      return;
    }
    SetProblem(std::string(claimed.message()));
  } while (SleepUnlessStopped(stop, kPollPeriod));
}

absl::Status EtcdElection::Claim(const etcdserverpb::KeyValue& seen) {
  storage::Leader former;
  const bool was_vacated = former.ParseFromString(seen.value()) && former.term().empty();
  const bool nobody_reads = was_vacated || seen.value() == served_value_;
  self_.set_format(kEtcdFormat);
  self_.set_term(Random::Unpredictable().Uuid());
  claimed_value_ = self_.SerializeAsString();
  const absl::Duration asked = SinceBoot();
  const absl::StatusOr<bool> won =
      etcd_.Commit(EtcdTxn().IfUnchangedSince(key_, seen.mod_revision()).Put(key_, claimed_value_));
  if (!won.ok()) return won.status();
  if (!*won) return absl::AbortedError("another is");

  SetProblem("it is about to take over");
  const std::lock_guard lock(mutex_);
  term_ = {self_.term(), claimed_value_};
  confirmed_ = asked;
  serve_from_ = nobody_reads ? asked : SinceBoot() + kHandover;
  return absl::OkStatus();
}

void EtcdElection::Hold(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  absl::Duration pause = absl::ZeroDuration();
  while (term_ && SinceBoot() - confirmed_ < kTermValidity) {
    if (SinceBoot() >= serve_from_) served_value_ = claimed_value_;
    lock.unlock();
    const bool running = SleepUnlessStopped(stop, pause);
    const absl::Duration asked = SinceBoot();
    absl::StatusOr<bool> held = false;
    if (running) held = Confirm(claimed_value_);
    lock.lock();
    if (!held.ok()) {
      problem_ = ProblemWithEtcd(held.status());
      pause = kElectionRetry;
      continue;
    }
    if (!*held) break;
    confirmed_ = asked;
    pause = kHeartbeatPeriod;
  }
  if (SinceBoot() >= serve_from_ && term_) served_value_ = claimed_value_;
  term_.reset();
}

// While etcd is full nobody can write the key, so a read confirms the term as well as a write
// would.
absl::StatusOr<bool> EtcdElection::Confirm(const std::string& value) {
  absl::StatusOr<bool> written = etcd_.Commit(EtcdTxn().IfValue(key_, value).Put(key_, value));
  if (!Etcd::IsRefusal(written.status())) return written;
  const absl::StatusOr<etcdserverpb::KeyValue> seen = etcd_.Get(key_);
  if (!seen.ok()) return seen.status();
  return seen->value() == value;
}

void EtcdElection::RefuseIfStarting(const absl::Status& why) const {
  if (starting_) on_refusal_(why);
}

void EtcdElection::SetProblem(const std::string& problem) {
  const std::lock_guard lock(mutex_);
  // The members of etcd fail in turn, each with a different message, so the part in brackets is not
  // compared.
  const auto gist = [](absl::string_view text) { return text.substr(0, text.find('(')); };
  if (gist(problem) != gist(logged_problem_)) {
    logged_problem_ = problem;
    Log(LogLevel::kInfo, "not active: ", problem);
  }
  problem_ = problem;
}

}  // namespace pinnace::api_server
