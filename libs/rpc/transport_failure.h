#pragma once

#include <absl/status/status.h>
#include <absl/strings/cord.h>

// Distinguishes an error that a server sent from a failure of the connection to the server.
namespace pinnace {

enum class TransportFailure {
  kNone,          // The server sent the error.
  kNotConnected,  // There was no connection when the call began.
  kInterrupted,   // The call went out, and no answer came. The server may have carried it out.
};

inline constexpr char kTransportFailurePayload[] = "pinnace.dev/transport-failure";

// Marks `status` as a failure of the connection. `connected` says whether the call had a connection
// when it began.
inline void MarkAsTransportFailure(absl::Status& status, bool connected) {
  status.SetPayload(kTransportFailurePayload, absl::Cord(connected ? "connected" : ""));
}

inline TransportFailure TransportFailureOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kTransportFailurePayload);
  if (!payload) return TransportFailure::kNone;
  return payload->empty() ? TransportFailure::kNotConnected : TransportFailure::kInterrupted;
}

}  // namespace pinnace
