#pragma once

#include <optional>
#include <string>

namespace pinnace {

// Where a webhook listens, and how to tell that it is the right server.
struct WebhookClientConfig {
  struct Service {
    std::string ns;
    std::string name;
    std::string path;
    int port = 443;
  };

  std::string url;  // An https:// URL. It is empty if `service` is set.
  std::optional<Service> service;
  std::string ca_bundle;  // In PEM. If it is empty, the system's authorities are trusted.
};

}  // namespace pinnace
