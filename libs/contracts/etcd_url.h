#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// The value of --store: etcd://HOST:PORT[,HOST:PORT...][/PREFIX]
struct EtcdUrl {
  std::string addresses;            // Separated by commas.
  std::string prefix = "/pinnace";  // Of the cluster's keys. It does not end in a slash.

  static absl::StatusOr<EtcdUrl> Parse(absl::string_view text);
};

}  // namespace pinnace
