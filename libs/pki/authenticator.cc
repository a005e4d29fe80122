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
  constexpr size_t kMaxCachedCallers = 1024;
  if (const auto known = callers_by_certificate_.find(pem);
      known != callers_by_certificate_.end()) {
    return known->second;
  }
  absl::StatusOr<Identity> identity = IdentityOf(pem);
  if (!identity.ok()) return absl::UnauthenticatedError(identity.status().message());
  if (callers_by_certificate_.size() == kMaxCachedCallers) callers_by_certificate_.clear();
  Caller caller = std::make_shared<const Identity>(*std::move(identity));
  callers_by_certificate_[pem] = caller;
  return caller;
}

}  // namespace pinnace
