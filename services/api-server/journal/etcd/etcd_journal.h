#pragma once

#include <functional>
#include <memory>
#include <string>

#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/base/metrics.h"
#include "libs/contracts/etcd_url.h"
#include "libs/pki/credentials.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/journal/store_guard.h"

namespace pinnace::api_server {

// Where an api-server listens. Each address is HOST:PORT, or empty.
struct ApiServerAddresses {
  std::string grpc;
  std::string https;

  friend bool operator==(const ApiServerAddresses&, const ApiServerAddresses&) = default;
};

struct EtcdOptions {
  EtcdUrl url;
  Credentials credentials;  // Without credentials there is no TLS.
  ApiServerAddresses own;   // The addresses at which the other api-servers reach this one.
  // This callback runs often, on another thread, with the addresses of the active api-server. They
  // are empty unless another api-server is the active one.
  std::function<void(const ApiServerAddresses&)> on_rival = [](const auto&) {};
  absl::Duration upkeep_period = absl::Seconds(1);
  GuardOptions guard;
  Metrics* metrics = &Metrics::Dropped();
};

// A journal that several api-servers share, one at a time. It first contacts etcd in the
// background, and keeps trying. `executor` must outlive it.
std::unique_ptr<Journal> OpenEtcdJournal(Executor& executor, EtcdOptions options);

}  // namespace pinnace::api_server
