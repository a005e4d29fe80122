#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"
#include "services/kubelet-agent/runtimes/cri/images/keyring.h"

namespace pinnace::kubelet_agent {

// The pulls that a node has under way. Pods that ask for one image with the same logins share a
// pull, so a hundred replicas cost one download and no pod benefits from another pod's credentials.
class SharedPulls {
 public:
  explicit SharedPulls(Cri& cri) : cri_(cri) {}

  // Tries each login until one works, or pulls anonymously if there is none. The reply is the
  // image's id. This object must outlive the handle.
  Handle Pull(std::string image, std::vector<RegistryLogin> logins, Reply<std::string> reply);

 private:
  struct Key {
    std::string image;
    std::vector<RegistryLogin> logins;

    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Download;

  // Pulls with the next login that has not been tried.
  void Try(Download& download);
  void Finish(Download& download, const absl::StatusOr<std::string>& result);

  Cri& cri_;
  std::map<Key, Download*> downloads_;  // The unfinished downloads. The handles own them.
  uint64_t last_ticket_ = 0;
};

}  // namespace pinnace::kubelet_agent
