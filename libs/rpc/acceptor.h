#pragma once

#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/address.h"
#include "libs/base/metrics.h"
#include "libs/rpc/connection_table.h"

namespace pinnace {

// Accepts the connections of a gRPC server, on a thread of its own, up to the limit of
// ConnectionsPerListener(). It replaces the listener of gRPC 1.51, which has no limit, and stops
// for good when the process runs out of open files.
class GrpcAcceptor {
 public:
  // Takes over the descriptor of a connected socket.
  using OnAccept = std::function<void(int descriptor)>;

  GrpcAcceptor(ConnectionTable& connections, Metrics& metrics, OnAccept on_accept);
  ~GrpcAcceptor();

  // Listens at each of the host's addresses, and returns the port, which the system picks if it is
  // 0. The hosts 0.0.0.0 and :: both stand for every address, of IPv4 and of IPv6.
  absl::StatusOr<int> Start(const TcpAddress& address);

  // Returns the ConnectionTable's name for a peer that gRPC gives as "ipv4:127.0.0.1:5000".
  static std::string PeerName(absl::string_view grpc_peer);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace pinnace
