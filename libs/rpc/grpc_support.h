#pragma once

#include <string>

#include <grpcpp/support/byte_buffer.h>

// The setup of gRPC and the conversion of its buffers, which Channel and Server share. Code outside
// libs/rpc should include neither this header nor gRPC's.
namespace pinnace {

// Sets gRPC up for this process, once. gRPC's log then goes to the process's, at the debug level.
void PrepareGrpc();

grpc::ByteBuffer ToBuffer(std::string bytes);

// Returns the bytes of a message. A buffer that no read has filled gives an empty string, which is
// also a valid message, so the caller must check that its read succeeded.
std::string FromBuffer(const grpc::ByteBuffer& buffer);

}  // namespace pinnace
