#include "services/api-server/https/https_server.h"

#include <algorithm>
#include <utility>

#include "libs/base/open_files.h"
#include "services/api-server/https/connection.h"
#include "services/api-server/https/tls_listener.h"

namespace pinnace::api_server {

HttpsServer::HttpsServer(Credentials credentials, const HttpsLimits& limits)
    : credentials_(std::move(credentials)),
      pool_(new ConnectionPool{loop_, limits, Authenticator(credentials_.token)}),
      listener_(std::make_unique<TlsListener>(
          loop_, TlsListener::Callbacks{
                     .on_accept = [this](auto stream) { pool_->Accept(std::move(stream)); },
                     .on_exhausted = [this] { pool_->DropLongestWaiting(); }})) {}

HttpsServer::~HttpsServer() {
  loop_.Stop();
  if (thread_.joinable()) thread_.join();
  pool_->DropAll();
}

absl::StatusOr<int> HttpsServer::Start(const std::string& address, HttpHandler handler) {
  RaiseOpenFileLimit();
  pool_->limits.connections = std::min(pool_->limits.connections, ConnectionsPerListener());
  pool_->handler = std::move(handler);
  absl::StatusOr<int> port = listener_->Start(address, credentials_);
  if (port.ok()) {
    thread_ = std::thread([this] { loop_.Run(); });
  }
  return port;
}

}  // namespace pinnace::api_server
