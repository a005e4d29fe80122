#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "pinnace/v1/config.pb.h"
#include "services/kubelet-agent/runtimes/cri/images/image_reference.h"

namespace pinnace::kubelet_agent {

struct RegistryLogin {
  std::string username;
  std::string password;

  friend auto operator<=>(const RegistryLogin&, const RegistryLogin&) = default;
};

// The logins in a pod's imagePullSecrets, and which images each is for.
//
// An entry for "*.example.com:5000/team" fits an image whose registry has as many labels, each
// matching, and the same port, and whose repository begins with "team". A scheme and a leading
// "/v1/" or "/v2/" are ignored. Docker Hub's images fall back on the entry for index.docker.io.
class Keyring {
 public:
  // Takes a Secret of type kubernetes.io/dockerconfigjson or kubernetes.io/dockercfg. If that
  // fails, nothing is added, and the error quotes no login.
  absl::Status Add(const v1::Secret& secret);

  // Returns the logins for an image in the order in which to try them: those with a longer path
  // first, and otherwise as they were added.
  std::vector<RegistryLogin> LoginsFor(const ImageReference& image) const;

 private:
  std::multimap<std::string, RegistryLogin, std::greater<>> logins_;  // By HOST[:PORT][/PATH].
};

}  // namespace pinnace::kubelet_agent
