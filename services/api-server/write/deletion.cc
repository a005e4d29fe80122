#include "services/api-server/write/deletion.h"

#include <algorithm>

#include <absl/algorithm/container.h>

#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/metadata.h"

namespace pinnace::api_server {
namespace {

// The limit is a century. A longer grace period would give a time that RFC 3339 cannot spell.
constexpr int64_t kMaxGraceSeconds = int64_t{100} * 365 * 24 * 3600;

// Returns the grace period that a request for `seconds` gets. A negative one counts as one second.
int64_t ClampGrace(int64_t seconds) {
  return seconds < 0 ? 1 : std::min(seconds, kMaxGraceSeconds);
}

void MarkTerminating(v1::ObjectMeta& metadata, absl::Time deadline, int64_t grace_seconds) {
  // A new generation tells controllers that what is wanted of the object has changed.
  if (!metadata.has_deletion_timestamp() && metadata.generation() > 0) {
    metadata.set_generation(metadata.generation() + 1);
  }
  *metadata.mutable_deletion_timestamp() = ToTimestamp(deadline);
  metadata.set_deletion_grace_period_seconds(grace_seconds);
}

// The shorter grace period counts from the first deletion. If it is already over, one second is
// left, since only a request for no grace at all may skip the node's confirmation.
void ShortenGrace(v1::ObjectMeta& metadata, int64_t seconds, absl::Time now) {
  const absl::Duration saved = absl::Seconds(metadata.deletion_grace_period_seconds() - seconds);
  const absl::Time deadline = FromTimestamp(metadata.deletion_timestamp()) - saved;
  if (deadline < now) {
    MarkTerminating(metadata, now, std::min<int64_t>(seconds, 1));
  } else {
    MarkTerminating(metadata, deadline, seconds);
  }
}

// The caller's choice comes first, then that of an earlier deletion, then the kind's default.
Propagation ChoosePropagation(const Object& object, Propagation requested, Propagation fallback) {
  if (requested != Propagation::kDefault) return requested;
  for (const absl::string_view finalizer : object.Finalizers()) {
    if (finalizer == kOrphanFinalizer) return Propagation::kOrphan;
    if (finalizer == kForegroundFinalizer) return Propagation::kForeground;
  }
  return fallback;
}

void SetFinalizer(v1::ObjectMeta& metadata, const char* finalizer, bool wanted) {
  auto& finalizers = *metadata.mutable_finalizers();
  if (!wanted) {
    finalizers.erase(std::remove(finalizers.begin(), finalizers.end(), finalizer),
                     finalizers.end());
  } else if (!absl::c_linear_search(finalizers, finalizer)) {
    metadata.add_finalizers(finalizer);
  }
}

}  // namespace

WritePlan PlanDeletion(const Object& object, const Write::Delete& options,
                       const DeletionTerms& terms, absl::Time now) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(object.metadata_bytes());
  const Propagation propagation =
      ChoosePropagation(object, options.propagation, terms.default_propagation);
  SetPropagationFinalizer(metadata, propagation);

  const int64_t running_grace = metadata.deletion_grace_period_seconds();
  if (running_grace > 0) {
    const int64_t requested_grace = ClampGrace(options.grace_seconds.value_or(running_grace));
    if (requested_grace >= running_grace) return {.bytes = object.bytes()};
    ShortenGrace(metadata, requested_grace, now);
  } else if (terms.grace_seconds && !object.terminating()) {
    const int64_t grace = ClampGrace(*terms.grace_seconds);
    MarkTerminating(metadata, now + absl::Seconds(grace), grace);
  } else if (metadata.finalizers().empty()) {
    return {.bytes = object.bytes(), .step = WritePlan::Step::kRemove};
  } else if (!object.terminating()) {
    MarkTerminating(metadata, now, /*grace_seconds=*/0);
  }

  const bool waits = metadata.deletion_grace_period_seconds() > 0 || !metadata.finalizers().empty();
  return {.bytes = WithMetadata(object, metadata),
          .step = waits ? WritePlan::Step::kStore : WritePlan::Step::kStoreThenRemove};
}

void SetPropagationFinalizer(v1::ObjectMeta& metadata, Propagation propagation) {
  if (propagation == Propagation::kDefault) return;
  SetFinalizer(metadata, kOrphanFinalizer, /*wanted=*/propagation == Propagation::kOrphan);
  SetFinalizer(metadata, kForegroundFinalizer, /*wanted=*/propagation == Propagation::kForeground);
}

bool CompletesDeletion(const v1::ObjectMeta& updated, const v1::ObjectMeta& old) {
  return old.has_deletion_timestamp() && old.deletion_grace_period_seconds() == 0 &&
         updated.finalizers().empty();
}

}  // namespace pinnace::api_server
