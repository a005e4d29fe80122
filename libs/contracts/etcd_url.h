#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// The value of --store: etcd://HOST:PORT[,HOST:PORT...][/PREFIX]
struct EtcdUrl {
  std::string addresses;            // HOST:PORT of each member, separated by commas.
  std::string prefix = "/pinnace";  // The start of every key, with no slash at its end.

  static absl::StatusOr<EtcdUrl> Parse(absl::string_view text);
};

}  // namespace pinnace
