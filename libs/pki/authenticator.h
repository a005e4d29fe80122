#pragma once

#include <memory>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/identity.h"

namespace pinnace {

// Tells who is calling, over gRPC or HTTPS. Errors are Unauthenticated. This class is not
// thread-safe.
class Authenticator {
 public:
  using Caller = std::shared_ptr<const Identity>;

  // Whoever has `token` is the administrator.
  explicit Authenticator(std::string token) : token_(std::move(token)) {}

  // Identifies a caller by the value of its authorization header.
  absl::StatusOr<Caller> ByToken(absl::string_view header) const;
  // Identifies a caller by a certificate that TLS has already checked against the CA.
  absl::StatusOr<Caller> ByCertificate(absl::string_view pem);

 private:
  const std::string token_;
  const Caller admin_ = std::make_shared<const Identity>(Identity{Identity::Role::kAdmin, "admin"});
  absl::flat_hash_map<std::string, Caller> callers_by_certificate_;  // A bounded cache.
};

}  // namespace pinnace
