#pragma once

#include <string>

#include <absl/status/status.h>

namespace pinnace::controller_manager {

// Returns whether the api-server objects to a write itself, so that sending it again is futile.
inline bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status) ||
         absl::IsResourceExhausted(status);
}

// Why the api-server refused to create or delete one of an owner's dependents.
struct Refusal {
  std::string reason;  // The reason of the event and of the condition, such as "FailedCreate".
  std::string message;
};

}  // namespace pinnace::controller_manager
