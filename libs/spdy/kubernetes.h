#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// Kubernetes' protocols on top of SPDY, which are the same between kubectl and the api-server as
// between an agent and containerd. The client opens one stream for each purpose, and names it in a
// header.
namespace pinnace::spdy {

// The headers of the HTTP request that upgrades a connection, and their values.
inline constexpr char kUpgradeToken[] = "SPDY/3.1";
inline constexpr char kProtocolHeader[] = "X-Stream-Protocol-Version";
inline constexpr char kExecProtocol[] = "v4.channel.k8s.io";
inline constexpr char kPortForwardProtocol[] = "portforward.k8s.io";

// The headers of a stream. A forwarded connection is an error stream and a data stream that have
// the same request id.
inline constexpr char kStreamTypeHeader[] = "streamtype";
inline constexpr char kPortHeader[] = "port";
inline constexpr char kRequestIdHeader[] = "requestid";

// The values of kStreamTypeHeader.
inline constexpr char kErrorStream[] = "error";
inline constexpr char kStdinStream[] = "stdin";
inline constexpr char kStdoutStream[] = "stdout";
inline constexpr char kStderrStream[] = "stderr";
inline constexpr char kResizeStream[] = "resize";
inline constexpr char kDataStream[] = "data";

// Writes and reads how a command ended, as the JSON Status that its error stream carries. The
// outcome is an exit code, or the error that kept the command from running.
std::string WriteExitStatus(const absl::StatusOr<int>& outcome);
absl::StatusOr<int> ReadExitStatus(absl::string_view text);

// Returns one message of the resize stream.
std::string WriteTerminalSize(uint16_t width, uint16_t height);

}  // namespace pinnace::spdy
