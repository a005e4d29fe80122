#include "services/api-server/admission/chain.h"

namespace pinnace::api_server {

AdmissionChain::AdmissionChain(const Kind& kind,
                               absl::Span<const std::unique_ptr<AdmissionPlugin>> plugins) {
  for (size_t i = 0; i < by_operation_.size(); ++i) {
    for (const std::unique_ptr<AdmissionPlugin>& plugin : plugins) {
      if (plugin->Handles(kind, static_cast<Operation>(i))) {
        by_operation_[i].push_back(plugin.get());
      }
    }
  }
}

absl::Status AdmissionChain::Precheck(const WriteRequest& request, Operation operation) const {
  for (const AdmissionPlugin* plugin : PluginsFor(operation)) {
    if (absl::Status status = plugin->Precheck(request, operation); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status AdmissionChain::Mutate(const WriteRequest& request, Draft& draft) const {
  for (const AdmissionPlugin* plugin : PluginsFor(draft.operation)) {
    if (absl::Status status = plugin->Mutate(request, draft); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status AdmissionChain::Validate(const WriteRequest& request, const Draft& draft) const {
  for (const AdmissionPlugin* plugin : PluginsFor(draft.operation)) {
    if (absl::Status status = plugin->Validate(request, draft); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status AdmissionChain::Settle(const WriteRequest& request, Draft& draft) const {
  for (const AdmissionPlugin* plugin : PluginsFor(draft.operation)) {
    if (absl::Status status = plugin->Settle(request, draft.plan); !status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
