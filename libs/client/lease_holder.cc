#include "libs/client/lease_holder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace {
namespace {

constexpr Backoff kRaiseRetry{absl::Milliseconds(5), absl::Milliseconds(200)};
constexpr int32_t kMaxEpoch = std::numeric_limits<int32_t>::max();

constexpr absl::Duration kLeaseRenewal = absl::Milliseconds(500);
constexpr absl::Duration kLeasePoll = absl::Milliseconds(250);
// Counted in answers, so that a time without an api-server deposes nobody.
constexpr int kPollsToTakeOver = 12;

absl::StatusOr<Revision> RevisionOfOnly(const absl::StatusOr<std::vector<WriteResult>>& results) {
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
  // A cluster that was restored from a snapshot has an old lease, or another cluster's.
  informer_.OnConnectionChange([this] {
    if (std::exchange(cluster_id_, informer_.cluster().id) != informer_.cluster().id || !epoch_) {
      Raise();
    }
  });
}

void LeaseHolder::Raise() {
  if (std::exchange(raising_, true)) return;
  next_.Cancel();
  if (std::exchange(epoch_, std::nullopt)) on_change_();
  Read();
}

void LeaseHolder::Read() {
  client_.Get(kinds::kLease, {kSystemNamespace, name()},
              [this](const absl::StatusOr<ObjectPtr>& lease) {
                if (!lease.ok() && !absl::IsNotFound(lease.status())) {
                  return RetryRead(lease.status());
                }
                if (MayTake(lease.value_or(nullptr))) return Take(lease.value_or(nullptr));
                next_ = env_.executor.RunAfter(kLeasePoll, [this] { Read(); });
              });
}

bool LeaseHolder::MayTake(const ObjectPtr& current) {
  if (!options_.elect || current == nullptr) return true;
  const std::string holder = current->As<v1::Lease>().spec().holder_identity();
  if (holder == holder_) return true;
  if (rivals_revision_ == 0) Log(LogLevel::kInfo, "standing by, as ", holder, " leads");
  unchanged_polls_ = rivals_revision_ == current->revision() ? unchanged_polls_ + 1 : 0;
  rivals_revision_ = current->revision();
  return unchanged_polls_ >= kPollsToTakeOver;
}

// The write names the revision that it replaces, so an attempt that lands late does nothing.
void LeaseHolder::Take(const ObjectPtr& current) {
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
        static_cast<int32_t>(absl::ToInt64Seconds(kLeasePoll * kPollsToTakeOver)));
  }

  WriteBatch batch{.return_objects = false, .advance_watches = true};
  batch.writes.push_back(current != nullptr ? Write::ToUpdate(lease) : Write::ToCreate(lease));
  client_.Commit(std::move(batch), [this, epoch, bytes = Encode(lease)](const auto& results) {
    const absl::StatusOr<Revision> revision = RevisionOfOnly(results);
    if (!revision.ok()) return RetryRead(revision.status());
    informer_.WhenAt(*revision, [this, epoch, bytes, revision = *revision] {
      raising_ = false;
      failures_ = 0;
      epoch_ = last_epoch_ = epoch;
      if (std::exchange(rivals_revision_, 0) != 0) {
        Log(LogLevel::kInfo, "leading, at epoch ", epoch);
      }
      if (options_.elect) RenewSoon(bytes, revision);
      on_change_();
    });
  });
}

void LeaseHolder::RetryRead(const absl::Status& why) {
  Log(LogLevel::kDebug, "cannot raise the epoch yet: ", why.message());
  unchanged_polls_ = 0;
  next_ = env_.executor.RunAfter(kRaiseRetry.After(++failures_), [this] { Read(); });
}

void LeaseHolder::RenewSoon(std::string lease, Revision revision) {
  next_ = env_.executor.RunAfter(kLeaseRenewal, [this, bytes = std::move(lease), revision] {
    auto renewed = Object::Parsed<v1::Lease>(bytes);
    renewed.mutable_metadata()->set_resource_version(absl::StrCat(revision));
    *renewed.mutable_spec()->mutable_renew_time() = ToMicroTimestamp(env_.clock.Now());
    client_.Commit({.writes = {Write::ToUpdate(renewed)}, .return_objects = false},
                   [this, bytes, revision, epoch = epoch_](const auto& results) {
                     if (epoch != epoch_) return;
                     const absl::StatusOr<Revision> written = RevisionOfOnly(results);
                     if (results.ok() && !written.ok()) return Raise();
                     RenewSoon(bytes, written.value_or(revision));
                   });
  });
}

}  // namespace pinnace
