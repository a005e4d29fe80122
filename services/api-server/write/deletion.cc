#include "services/api-server/registry/deletion.h"

#include <algorithm>

#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {
namespace {

// A century. Longer ones would give a time that RFC 3339 cannot spell.
constexpr int64_t kLongestGraceSeconds = int64_t{100} * 365 * 24 * 3600;

// A negative grace counts as one second.
int64_t SaneGrace(int64_t seconds) {
  return seconds < 0 ? 1 : std::min(seconds, kLongestGraceSeconds);
}

void SetDeadline(v1::ObjectMeta& metadata, absl::Time deadline, int64_t grace_seconds) {
  // Tells controllers that what is wanted of the object has changed.
  if (!metadata.has_deletion_timestamp() && metadata.generation() > 0) {
    metadata.set_generation(metadata.generation() + 1);
  }
  *metadata.mutable_deletion_timestamp() = ToTimestamp(deadline);
  metadata.set_deletion_grace_period_seconds(grace_seconds);
}

// The shorter grace counts from the first deletion. If that is already over, one second is left,
// since only a request for none may skip the node's confirmation.
void ShortenGrace(v1::ObjectMeta& metadata, int64_t seconds, absl::Time now) {
  const absl::Time deadline = FromTimestamp(metadata.deletion_timestamp()) -
                              absl::Seconds(metadata.deletion_grace_period_seconds() - seconds);
  if (deadline < now) seconds = std::min<int64_t>(seconds, 1);
  SetDeadline(metadata, std::max(deadline, now), seconds);
}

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
  } else if (std::find(finalizers.begin(), finalizers.end(), finalizer) == finalizers.end()) {
    metadata.add_finalizers(finalizer);
  }
}

}  // namespace

WritePlan PlanDeletion(const Object& object, const Write::Delete& options,
                       const DeletionTerms& terms, absl::Time now) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(object.metadata_bytes());
  SetPropagationFinalizer(
      metadata, ChoosePropagation(object, options.propagation, terms.default_propagation));

  if (const int64_t running = metadata.deletion_grace_period_seconds(); running > 0) {
    const int64_t requested = SaneGrace(options.grace_seconds.value_or(running));
    if (requested >= running) return {object.bytes()};
    ShortenGrace(metadata, requested, now);
  } else if (terms.grace_seconds && !object.terminating()) {
    const int64_t grace = SaneGrace(*terms.grace_seconds);
    SetDeadline(metadata, now + absl::Seconds(grace), grace);
  } else if (metadata.finalizers().empty()) {
    return {object.bytes(), WritePlan::Step::kRemove};
  } else if (!object.terminating()) {
    SetDeadline(metadata, now, 0);
  }

  const bool waits = metadata.deletion_grace_period_seconds() > 0 || !metadata.finalizers().empty();
  return {wire::Set(object.bytes(), {kMetadataField}, Encode(metadata)),
          waits ? WritePlan::Step::kStore : WritePlan::Step::kStoreThenRemove};
}

void WarnOfOrphanedPods(const WriteContext& context, const Write::Delete& options) {
  if (context.warnings == nullptr || &context.kind != &kinds::kJob) return;
  if (options.propagation != Propagation::kDefault) return;
  context.warnings->emplace_back(
      "by default a deleted Job leaves its pods behind; set propagationPolicy=Background to delete "
      "them too, or propagationPolicy=Orphan to keep them without this warning");
}

void SetPropagationFinalizer(v1::ObjectMeta& metadata, Propagation propagation) {
  if (propagation == Propagation::kDefault) return;
  SetFinalizer(metadata, kOrphanFinalizer, propagation == Propagation::kOrphan);
  SetFinalizer(metadata, kForegroundFinalizer, propagation == Propagation::kForeground);
}

bool CompletesDeletion(const v1::ObjectMeta& updated, const v1::ObjectMeta& old) {
  return old.has_deletion_timestamp() && old.deletion_grace_period_seconds() == 0 &&
         updated.finalizers().empty();
}

}  // namespace pinnace::api_server
