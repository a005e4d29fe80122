#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/ip/tcp.hpp>

#include "libs/base/address.h"

namespace pinnace::api_server {

// Makes an Asio acceptor listen at HOST:PORT. Returns the port, which the system picks if it is 0.
template <typename Acceptor>
absl::StatusOr<int> Listen(Acceptor& acceptor, const std::string& address) {
  using boost::asio::ip::tcp;
  const std::optional<TcpAddress> parsed = TcpAddress::Parse(address);
  if (!parsed) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot listen on ", address, ": write HOST:PORT, as in 127.0.0.1:21443"));
  }
  boost::system::error_code error;
  const auto found =
      tcp::resolver(acceptor.get_executor())
          .resolve(parsed->host, absl::StrCat(parsed->port), tcp::resolver::numeric_service, error);
  if (!error) acceptor.open(found.begin()->endpoint().protocol(), error);
  if (!error) acceptor.set_option(typename Acceptor::reuse_address(true), error);
  if (!error) acceptor.bind(found.begin()->endpoint(), error);
  if (!error) acceptor.listen(Acceptor::max_listen_connections, error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address, ": ", error.message()));
  }
  return acceptor.local_endpoint(error).port();
}

}  // namespace pinnace::api_server
