#include "services/api-server/grpc/join_ticket.h"

#include <array>
#include <cstdint>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "libs/base/log.h"
#include "libs/pki/credentials.h"

namespace pinnace::api_server {
namespace {

absl::Status InvalidTicketError() {
  return absl::UnauthenticatedError("the token is damaged, or is not of this cluster");
}

}  // namespace

std::string MakeJoinTicket(absl::string_view secret, absl::string_view node, absl::Time expiry) {
  const std::string claim = absl::StrCat(node, "/", absl::ToUnixSeconds(expiry), "/");
  std::array<unsigned char, SHA256_DIGEST_LENGTH> mac{};
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(claim.data()), claim.size(), mac.data(),
           nullptr) == nullptr) {
    Die("OpenSSL failed to sign a ticket");
  }
  return claim + absl::BytesToHexString({reinterpret_cast<const char*>(mac.data()), mac.size()});
}

absl::StatusOr<std::string> CheckJoinTicket(absl::string_view secret, absl::string_view ticket,
                                            absl::Time now) {
  const std::vector<absl::string_view> parts = absl::StrSplit(ticket, absl::MaxSplits('/', 2));
  int64_t expiry_seconds = 0;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[1], &expiry_seconds)) {
    return InvalidTicketError();
  }
  const absl::string_view node = parts[0];
  const absl::Time expiry = absl::FromUnixSeconds(expiry_seconds);
  if (!TokenMatches(ticket, MakeJoinTicket(secret, node, expiry))) return InvalidTicketError();
  if (now > expiry) {
    return absl::UnauthenticatedError(
        "the token has expired; make another with `pinnace node token`");
  }
  return std::string(node);
}

}  // namespace pinnace::api_server
