#include "services/kubelet-agent/heartbeat.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/leases.h"
#include "libs/views/metadata.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace::kubelet_agent {

namespace {

constexpr int kRenewalsPerGrace = 4;

std::string MicroTimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", time, absl::UTCTimeZone());
}

}  // namespace

Heartbeat::Heartbeat(Environment env, Client& client, Informer& informer)
    : env_(env), client_(client), informer_(informer) {
  informer.OnConnectionChange([this] {
    leases_.clear();  // The cluster's node grace may have changed.
    if (informer_.connected()) BeatAfter(absl::ZeroDuration());
  });
  informer.OnChange(kinds::kNode, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (before != nullptr || !informer_.connected()) return;
    new_nodes_.push_back(after);
    if (new_nodes_.size() == 1) {
      env_.executor.Post([this] {
        std::vector<ObjectPtr> nodes = std::exchange(new_nodes_, {});
        Renew(std::move(nodes));
      });
    }
  });
}

// Renewals go on while the watch is down, since a node that the api-server can hear is not lost.
void Heartbeat::BeatAfter(absl::Duration delay) {
  next_beat_ = env_.executor.RunAfter(delay, [this] {
    Renew(informer_.cache(kinds::kNode).InNamespace(""));
    // Agents beat in step with the clock, so that their renewals share a commit.
    const absl::Duration period = informer_.cluster().node_grace / kRenewalsPerGrace;
    BeatAfter(period - (env_.clock.Now() - absl::UnixEpoch()) % period);
  });
}

void Heartbeat::Renew(std::vector<ObjectPtr> nodes) {
  if (nodes.empty() || stopped_) return;
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& node : nodes) {
    batch.writes.push_back(Renewal(*node));
    revisions_.erase(node->name());
  }
  client_.Commit(std::move(batch), [this, nodes = std::move(nodes)](
                                       const absl::StatusOr<std::vector<WriteResult>>& results) {
    if (results.ok()) OnRenewed(nodes, *results);
  });
}

void Heartbeat::OnRenewed(const std::vector<ObjectPtr>& nodes,
                          const std::vector<WriteResult>& results) {
  std::vector<ObjectPtr> to_retry;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const WriteResult& result = results[i];
    if (result.status.ok() && result.effect != WriteResult::Effect::kNone) {
      revisions_[nodes[i]->name()] = result.revision;
    } else if (absl::IsNotFound(result.status) && DetailsOf(result.status).kind == "leases") {
      revisions_[nodes[i]->name()] = 0;
      to_retry.push_back(nodes[i]);
    } else if (absl::IsAborted(result.status)) {
      to_retry.push_back(nodes[i]);
    }
  }
  Renew(std::move(to_retry));
}

// An update is the cheap way, but must name the revision that it replaces. A patch need not.
Write Heartbeat::Renewal(const Object& node) {
  const std::string name(node.name());
  const auto revision = revisions_.find(name);
  if (revision == revisions_.end()) {
    std::string patch = absl::StrFormat(R"({"spec":{"acquireTime":"%s","renewTime":"%s"}})",
                                        MicroTimeText(started_), MicroTimeText(env_.clock.Now()));
    return {.kind = &kinds::kLease,
            .key = {kNodeLeaseNamespace, name},
            .action = Write::Patch{.json = std::move(patch)}};
  }

  std::string lease = WithRenewTime(LeaseOf(node), env_.clock.Now());
  Write write{&kinds::kLease, {kNodeLeaseNamespace, name}};
  if (revision->second == 0) {
    write.action = Write::Create{std::move(lease)};
  } else {
    write.action = Write::Update{WithResourceVersion(lease, revision->second)};
  }
  return write;
}

const std::string& Heartbeat::LeaseOf(const Object& node) {
  std::string& bytes = leases_[node.uid()];
  if (!bytes.empty()) return bytes;
  const std::string name(node.name());
  v1::Lease lease;
  v1::ObjectMeta& metadata = *lease.mutable_metadata();
  metadata.set_namespace_(kNodeLeaseNamespace);
  metadata.set_name(name);
  v1::OwnerReference& owner = *metadata.add_owner_references();
  owner.set_api_version("v1");
  owner.set_kind("Node");
  owner.set_name(name);
  owner.set_uid(std::string(node.uid()));
  v1::LeaseSpec& spec = *lease.mutable_spec();
  spec.set_holder_identity(name);
  *spec.mutable_acquire_time() = ToMicroTimestamp(started_);
  const int64_t grace = absl::ToInt64Seconds(informer_.cluster().node_grace);
  spec.set_lease_duration_seconds(static_cast<int32_t>(std::clamp<int64_t>(grace, 1, INT32_MAX)));
  bytes = Encode(lease);
  return bytes;
}

}  // namespace pinnace::kubelet_agent
