#pragma once

#include <array>
#include <memory>
#include <vector>

#include <absl/status/status.h>
#include <absl/types/span.h>

#include "services/api-server/admission/plugin.h"

namespace pinnace::api_server {

// The admission plugins of one kind. Each method calls that hook of the plugins that handle the
// operation, in order, and stops at the first error.
class AdmissionChain {
 public:
  AdmissionChain() = default;
  // The plugins must outlive the chain.
  AdmissionChain(const Kind& kind, absl::Span<const std::unique_ptr<AdmissionPlugin>> plugins);

  absl::Status Precheck(const WriteRequest& request, Operation operation) const;
  absl::Status Mutate(const WriteRequest& request, Draft& draft) const;
  absl::Status Validate(const WriteRequest& request, const Draft& draft) const;
  absl::Status Settle(const WriteRequest& request, Draft& draft) const;

 private:
  using Plugins = std::vector<const AdmissionPlugin*>;

  const Plugins& PluginsFor(Operation operation) const {
    return by_operation_[static_cast<size_t>(operation)];
  }

  std::array<Plugins, kOperationCount> by_operation_;
};

}  // namespace pinnace::api_server
