#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/address.h"

namespace pinnace::http {

// The parts of an https:// URL that a request needs.
//
//   Url::Parse("https://[::1]/convert?a=b")  // {{"::1", 443}, "[::1]", "/convert?a=b"}
struct Url {
  TcpAddress address;
  std::string authority;  // The value of the Host header.
  std::string target;     // The path and the query, still encoded.

  static absl::StatusOr<Url> Parse(absl::string_view text);
};

}  // namespace pinnace::http
