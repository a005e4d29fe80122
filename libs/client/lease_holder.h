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
  std::string name;                                // In kube-system.
  std::map<std::string, std::string> annotations;  // What the holder says of itself.
  // Whether there are rivals. It then renews the lease twice a second, and takes it from another
  // only after seeing it unchanged for three.
  bool elect = false;
};

// Holds a component's Lease, and with it an epoch. Each taking raises the epoch, and the api-server
// refuses writes that carry an older one. So a deposed or former holder can do no harm, whatever
// its clock says and however late its writes arrive.
class LeaseHolder {
 public:
  // Takes the lease once the informer has connected. `on_change` is called whenever epoch()
  // changes.
  LeaseHolder(Environment env, Client& client, Informer& informer, LeaseOptions options,
              Task on_change);

  const std::string& name() const { return options_.name; }
  // Absent until the lease is held and the informer's cache has reached the moment of its taking.
  std::optional<int32_t> epoch() const { return epoch_; }

  // Gives up the epoch, and takes the lease anew.
  void Raise();

 private:
  void Read();
  bool MayTake(const ObjectPtr& current);
  void Take(const ObjectPtr& current);
  void RetryRead(const absl::Status& why);
  void RenewSoon(std::string lease, Revision revision);

  Environment env_;
  Client& client_;
  Informer& informer_;
  const LeaseOptions options_;
  const std::string holder_;
  Task on_change_;

  std::optional<int32_t> epoch_;
  int32_t last_epoch_ = 0;
  std::string cluster_id_;
  bool raising_ = false;
  int failures_ = 0;
  Revision rivals_revision_ = 0;
  int unchanged_polls_ = 0;
  Timer next_;
};

}  // namespace pinnace
