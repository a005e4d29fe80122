#include "libs/contracts/etcd_url.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/address.h"
#include "libs/base/text.h"

namespace pinnace {

absl::StatusOr<EtcdUrl> EtcdUrl::Parse(absl::string_view text) {
  absl::string_view rest = absl::StripSuffix(text, "/");
  const bool has_scheme = absl::ConsumePrefix(&rest, "etcd://");
  const size_t slash = rest.find('/');
  EtcdUrl url{.addresses = std::string(rest.substr(0, slash))};
  if (slash != rest.npos) url.prefix = std::string(rest.substr(slash));
  if (has_scheme && CheckAddresses(url.addresses).ok()) return url;
  return absl::InvalidArgumentError(absl::StrCat(
      "--store: \"", Printable(text),
      "\" is not etcd://HOST:PORT[,HOST:PORT...][/PREFIX], as in etcd://10.0.0.1:2379"));
}

}  // namespace pinnace
