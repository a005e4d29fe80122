#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "tools/local/connection.h"
#include "tools/local/feedback.h"

namespace pinnace::local {

// Receives the names of the images that a node has loaded.
using OnImagesLoaded =
    absl::FunctionRef<void(const std::string& node, const std::vector<std::string>& images)>;

// Copies images from this machine's Docker to the nodes, which must run containers. A node that
// fails does not stop the others, and has a line in the error that is returned.
absl::Status LoadImages(Connection& cluster, const std::vector<std::string>& nodes,
                        const std::vector<std::string>& images, const Feedback& feedback,
                        OnImagesLoaded on_loaded);

}  // namespace pinnace::local
