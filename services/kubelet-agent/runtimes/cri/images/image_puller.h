#pragma once

#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Gets the images of a node's containers, as each one's imagePullPolicy says, with the pod's
// imagePullSecrets.
class ImagePuller {
 public:
  struct Handler {
    // Says why the container is still waiting: ErrImagePull, ImagePullBackOff, ErrImageNeverPull,
    // InvalidImageName or ImageInspectError.
    absl::AnyInvocable<void(std::string reason, std::string message)> on_waiting;
    absl::AnyInvocable<void(cri::Image)> on_present;  // Nothing is called after this.
  };

  ImagePuller(Environment env, Cri& cri, Client& client);
  ~ImagePuller();

  // Keeps trying, with back-off, until the image is there or the handle is dropped, like the
  // kubelet's EnsureImageExists. An image that is loaded meanwhile is noticed within seconds.
  // Events go to `listener`. The listener and the puller must outlive the handle. No callback runs
  // from inside this call.
  Handle Ensure(const v1::Pod& pod, const v1::Container& container, PodListener& listener,
                Handler handler);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::kubelet_agent
