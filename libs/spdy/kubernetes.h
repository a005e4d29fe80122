#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// What Kubernetes says over SPDY, the same between kubectl and the api-server as between an agent
// and containerd. The client opens one stream for each purpose, and names it in a header.
namespace pinnace::spdy {

// Headers of the HTTP request that begins it.
inline constexpr char kUpgradeToken[] = "SPDY/3.1";
inline constexpr char kProtocolHeader[] = "X-Stream-Protocol-Version";
inline constexpr char kExecProtocol[] = "v4.channel.k8s.io";
inline constexpr char kPortForwardProtocol[] = "portforward.k8s.io";

// Headers of a stream. A forwarded connection is an error and a data stream with one request id.
inline constexpr char kStreamTypeHeader[] = "streamtype";
inline constexpr char kPortHeader[] = "port";
inline constexpr char kRequestIdHeader[] = "requestid";

inline constexpr char kErrorStream[] = "error";
inline constexpr char kStdinStream[] = "stdin";
inline constexpr char kStdoutStream[] = "stdout";
inline constexpr char kStderrStream[] = "stderr";
inline constexpr char kResizeStream[] = "resize";
inline constexpr char kDataStream[] = "data";

// How a command ended, as the JSON Status that its error stream carries: with an exit code, or with
// the error that kept it from running.
std::string WriteExitStatus(const absl::StatusOr<int>& outcome);
absl::StatusOr<int> ReadExitStatus(absl::string_view text);

// One message of the resize stream.
std::string WriteTerminalSize(uint16_t width, uint16_t height);

}  // namespace pinnace::spdy
