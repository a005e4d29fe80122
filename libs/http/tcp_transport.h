#pragma once

#include <memory>

#include "libs/base/address.h"
#include "libs/base/event_loop.h"
#include "libs/base/worker_pool.h"
#include "libs/http/transport.h"

namespace pinnace::http {

// Returns a transport, for use on `loop`, that connects to the first of the host's addresses to
// accept it. A host's name is looked up on `resolvers`, so that a slow lookup delays no other. The
// loop must outlive that pool.
std::unique_ptr<Transport> DialTcp(EventLoop& loop, WorkerPool& resolvers, TcpAddress address);

}  // namespace pinnace::http
