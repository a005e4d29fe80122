#include "libs/client/lease_holder.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace {
namespace {

constexpr Backoff kAcquireBackoff{absl::Milliseconds(5), absl::Milliseconds(200)};
constexpr int32_t kMaxEpoch = std::numeric_limits<int32_t>::max();

constexpr absl::Duration kRenewInterval = absl::Milliseconds(500);
constexpr absl::Duration kPollInterval = absl::Milliseconds(250);
// The time since the leader's last renewal is counted in answered polls and not by the clock, so
// that an outage of the api-server does not cost the leader its lease.
constexpr int kPollsToTakeOver = 12;

// Returns the revision of a batch's only write, or the error of the batch or of that write.
absl::StatusOr<Revision> RevisionOfOnlyWrite(
    const absl::StatusOr<std::vector<WriteResult>>& results) {
  if (!results.ok()) return results.status();
  if (!results->front().status.ok()) return results->front().status;
  return results->front().revision;
}

}  // namespace

LeaseHolder::LeaseHolder(Environment env, Client& client, Informer& informer, LeaseOptions options,
                         Task on_change)
    : env_(env),
      client_(client),
      informer_(informer),
      options_(std::move(options)),
      holder_(options_.elect ? options_.name + "_" + env.random.Uuid() : options_.name),
      on_change_(std::move(on_change)) {
  informer_.OnConnectionChange([this] { OnConnectionChange(); });
}

void LeaseHolder::OnConnectionChange() {
  // A cluster that was restored from a snapshot has an old lease, or another cluster's.
  const bool cluster_changed = cluster_id_ != informer_.cluster().id;
  cluster_id_ = informer_.cluster().id;
  if (cluster_changed || !epoch_) Raise();
}

void LeaseHolder::Raise() {
  if (acquiring_) return;
  acquiring_ = true;
  timer_.Cancel();
  if (epoch_) {
    epoch_.reset();
    on_change_();
  }
  Read();
}

void LeaseHolder::Read() {
  client_.Get(kinds::kLease, {kSystemNamespace, name()},
              [this](const absl::StatusOr<ObjectPtr>& lease) { OnRead(lease); });
}

void LeaseHolder::OnRead(const absl::StatusOr<ObjectPtr>& lease) {
  if (!lease.ok() && !absl::IsNotFound(lease.status())) {
    RetryRead(lease.status());
    return;
  }
  const ObjectPtr current = lease.value_or(nullptr);
  if (ShouldAcquire(current)) {
    Acquire(current);
  } else {
    timer_ = env_.executor.RunAfter(kPollInterval, [this] { Read(); });
  }
}

bool LeaseHolder::ShouldAcquire(const ObjectPtr& current) {
  if (!options_.elect || current == nullptr) return true;
  const std::string holder = current->As<v1::Lease>().spec().holder_identity();
  if (holder == holder_) return true;
  if (leader_revision_ == 0) Log(LogLevel::kInfo, "standing by, as ", holder, " leads");
  unchanged_polls_ = leader_revision_ == current->revision() ? unchanged_polls_ + 1 : 0;
  leader_revision_ = current->revision();
  return unchanged_polls_ >= kPollsToTakeOver;
}

// The write names the revision that it replaces, so an attempt that lands late does nothing.
void LeaseHolder::Acquire(const ObjectPtr& current) {
  v1::Lease lease = current != nullptr ? current->As<v1::Lease>() : v1::Lease();
  lease.mutable_metadata()->set_namespace_(kSystemNamespace);
  lease.mutable_metadata()->set_name(name());
  for (const auto& [key, value] : options_.annotations) {
    (*lease.mutable_metadata()->mutable_annotations())[key] = value;
  }
  v1::LeaseSpec& spec = *lease.mutable_spec();
  // A deleted lease must not bring an earlier epoch back.
  const int32_t epoch = std::max(spec.lease_transitions(), last_epoch_) % kMaxEpoch + 1;
  spec.set_lease_transitions(epoch);
  spec.set_holder_identity(holder_);
  *spec.mutable_acquire_time() = ToMicroTimestamp(env_.clock.Now());
  if (options_.elect) {
    spec.set_lease_duration_seconds(
        static_cast<int32_t>(absl::ToInt64Seconds(kPollInterval * kPollsToTakeOver)));
  }

  WriteBatch batch{.return_objects = false, .advance_watches = true};
  batch.writes.push_back(current != nullptr ? Write::ToUpdate(lease) : Write::ToCreate(lease));
  client_.Commit(std::move(batch), [this, epoch, bytes = Encode(lease)](const auto& results) {
    const absl::StatusOr<Revision> revision = RevisionOfOnlyWrite(results);
    if (!revision.ok()) {
      RetryRead(revision.status());
      return;
    }
    informer_.WhenAt(*revision, [this, epoch, bytes, revision = *revision] {
      OnAcquired(epoch, bytes, revision);
    });
  });
}

void LeaseHolder::OnAcquired(int32_t epoch, const std::string& lease, Revision revision) {
  acquiring_ = false;
  failures_ = 0;
  epoch_ = epoch;
  last_epoch_ = epoch;
  const bool was_standing_by = leader_revision_ != 0;
  leader_revision_ = 0;
  if (was_standing_by) Log(LogLevel::kInfo, "leading, at epoch ", epoch);
  if (options_.elect) RenewSoon(lease, revision);
  on_change_();
}

void LeaseHolder::RetryRead(const absl::Status& why) {
  Log(LogLevel::kDebug, "cannot raise the epoch yet: ", why.message());
  unchanged_polls_ = 0;
  ++failures_;
  timer_ = env_.executor.RunAfter(kAcquireBackoff.After(failures_), [this] { Read(); });
}

void LeaseHolder::RenewSoon(std::string lease, Revision revision) {
  timer_ = env_.executor.RunAfter(
      kRenewInterval, [this, lease = std::move(lease), revision] { Renew(lease, revision); });
}

void LeaseHolder::Renew(const std::string& lease, Revision revision) {
  auto renewed = Object::Parsed<v1::Lease>(lease);
  renewed.mutable_metadata()->set_resource_version(absl::StrCat(revision));
  *renewed.mutable_spec()->mutable_renew_time() = ToMicroTimestamp(env_.clock.Now());
  WriteBatch batch{.writes = {Write::ToUpdate(renewed)}, .return_objects = false};
  client_.Commit(std::move(batch), [this, lease, revision, epoch = epoch_](const auto& results) {
    if (epoch != epoch_) return;
    const absl::StatusOr<Revision> written = RevisionOfOnlyWrite(results);
    const bool refused = results.ok() && !written.ok();
    if (refused) {
      Raise();
    } else {
      RenewSoon(lease, written.value_or(revision));
    }
  });
}

}  // namespace pinnace
