#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/client/informer.h"

namespace pinnace {

struct LeaseOptions {
  // The name of the Lease, which is in kube-system.
  std::string name;
  // The annotations that the holder puts on the Lease.
  std::map<std::string, std::string> annotations;
  // Whether several processes compete for the Lease. If so, the leader renews it twice a second,
  // and a candidate takes it over only after seeing it unchanged for three seconds.
  bool elect = false;
};

// Holds a component's Lease, and with it an epoch. Each acquisition raises the epoch, and the
// api-server refuses writes that carry an older one. So a deposed or former holder can do no harm,
// whatever its clock says and however late its writes arrive.
class LeaseHolder {
 public:
  // Acquires the lease once the informer has connected. `on_change` is called whenever epoch()
  // changes.
  LeaseHolder(Environment env, Client& client, Informer& informer, LeaseOptions options,
              Task on_change);

  const std::string& name() const { return options_.name; }
  // Returns the epoch, or nothing until the lease is held and the informer's cache has reached the
  // write that acquired it.
  std::optional<int32_t> epoch() const { return epoch_; }

  // Gives up the epoch, and acquires the lease again with a higher one.
  void Raise();

 private:
  void OnConnectionChange();
  void Read();
  void OnRead(const absl::StatusOr<ObjectPtr>& lease);
  // Records one poll of the lease, and returns whether to acquire it now. `current` is null if the
  // lease does not exist.
  bool ShouldAcquire(const ObjectPtr& current);
  void Acquire(const ObjectPtr& current);
  void OnAcquired(int32_t epoch, const std::string& lease, Revision revision);
  void RetryRead(const absl::Status& why);
  // `lease` is the serialised Lease as it was acquired, and `revision` that of its last write.
  void RenewSoon(std::string lease, Revision revision);
  void Renew(const std::string& lease, Revision revision);

  Environment env_;
  Client& client_;
  Informer& informer_;
  const LeaseOptions options_;
  const std::string holder_;
  Task on_change_;

  std::optional<int32_t> epoch_;
  int32_t last_epoch_ = 0;  // The latest epoch that this process has held.
  std::string cluster_id_;
  bool acquiring_ = false;  // True from Raise() until there is an epoch again.
  int failures_ = 0;
  // The revision at which another process was last seen to hold the lease, or 0 if none was.
  Revision leader_revision_ = 0;
  int unchanged_polls_ = 0;  // How many polls in a row have found that same revision.
  Timer timer_;              // Runs the next poll, retry or renewal.
};

}  // namespace pinnace
