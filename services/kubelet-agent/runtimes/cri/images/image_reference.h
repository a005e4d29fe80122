#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

// The name of an image, with what it leaves out filled in.
//
//   ParseImageReference("nginx")->ToString()  // docker.io/library/nginx:latest
struct ImageReference {
  std::string registry;  // HOST or HOST:PORT.
  std::string repository;
  std::string tag;  // Empty only if there is a digest.
  std::string digest;

  std::string ToString() const;
};

// Reads [REGISTRY/]REPOSITORY[:TAG][@DIGEST]. The part before the first slash is a registry if it
// has a dot, a colon or a capital letter, or is "localhost".
absl::StatusOr<ImageReference> ParseImageReference(absl::string_view text);

}  // namespace pinnace::kubelet_agent
