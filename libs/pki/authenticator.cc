#include "libs/pki/authenticator.h"

#include <cstddef>

#include <absl/strings/match.h>

#include "libs/pki/credentials.h"

namespace pinnace {

absl::StatusOr<Authenticator::Caller> Authenticator::ByToken(absl::string_view header) const {
  constexpr absl::string_view kScheme = "Bearer ";
  if (absl::StartsWithIgnoreCase(header, kScheme) &&
      TokenMatches(header.substr(kScheme.size()), token_)) {
    return admin_;
  }
  return absl::UnauthenticatedError(
      "the authorization header is not \"Bearer \" and this cluster's token");
}

absl::StatusOr<Authenticator::Caller> Authenticator::ByCertificate(absl::string_view pem) {
  constexpr size_t kMaxRemembered = 1024;
  if (const auto known = remembered_.find(pem); known != remembered_.end()) return known->second;
  absl::StatusOr<Identity> identity = IdentityOf(pem);
  if (!identity.ok()) return absl::UnauthenticatedError(identity.status().message());
  if (remembered_.size() == kMaxRemembered) remembered_.clear();
  return remembered_[pem] = std::make_shared<const Identity>(*std::move(identity));
}

}  // namespace pinnace
