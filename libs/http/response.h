#pragma once

#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

namespace pinnace::http {

struct Response {
  int status = 0;
  std::string body;
};

using OnResponse = absl::AnyInvocable<void(absl::StatusOr<Response>)>;

}  // namespace pinnace::http
