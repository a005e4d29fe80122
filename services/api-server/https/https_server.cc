#include "services/api-server/https/https_server.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "services/api-server/https/connection.h"
#include "services/api-server/https/tls_listener.h"

namespace pinnace {
namespace {

// Returns the limit that is then in force.
size_t RaiseOpenFileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised = {files.rlim_max, files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
}

}  // namespace

HttpsServer::HttpsServer(Credentials credentials, const HttpsLimits& limits)
    : credentials_(std::move(credentials)),
      pool_(new ConnectionPool{loop_, limits, Authenticator(credentials_.token)}),
      listener_(std::make_unique<TlsListener>(
          loop_, TlsListener::Callbacks{
                     .on_accept = [this](auto stream) { pool_->Adopt(std::move(stream)); },
                     .on_exhausted = [this] { pool_->DropLongestWaiting(); }})) {}

HttpsServer::~HttpsServer() {
  loop_.Stop();
  if (thread_.joinable()) thread_.join();
  pool_->DropAll();
}

absl::StatusOr<int> HttpsServer::Start(const std::string& address, HttpHandler handler) {
  // A quarter of the descriptors stay free for gRPC and the database.
  pool_->limits.connections = std::min(pool_->limits.connections, RaiseOpenFileLimit() / 4 * 3);
  pool_->handler = std::move(handler);
  absl::StatusOr<int> port = listener_->Start(address, credentials_);
  if (port.ok()) thread_ = std::thread([this] { loop_.Run(); });
  return port;
}

}  // namespace pinnace
