#pragma once

#include <functional>
#include <string>
#include <utility>

#include <absl/status/status.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/process/process.h"

namespace pinnace {

// A service that is a client of the api-server. It adds the flags --server and --health-listen.
//
//   int main(int argc, char** argv) {
//     Component component("scheduler", "Places pods on nodes.");
//     component.command().Option(...);  // Any flags of its own.
//     return component.Main(argc, argv, [&](Environment env, Client& client) -> absl::Status {
//       Scheduler scheduler(env, client);
//       component.Run();
//     });
//   }
//
// With --health-listen, the component's certificate must name the host at which it is asked.
class Component {
 public:
  using Body = std::function<absl::Status(Environment, Client&)>;

  Component(const std::string& name, const std::string& summary);

  Command& command() { return process_.command(); }
  // Adds the flag --leader-elect.
  void AddElectionFlag(bool& elect);
  // `body` builds the core and calls Run(), or returns the reason why it cannot.
  int Main(int argc, const char* const* argv, Body body);

  // The rest is for `body`.
  const Credentials& credentials() const { return process_.credentials(); }
  const std::string& server_addresses() const { return server_address_; }  // With commas.
  EventLoop& loop() { return process_.loop(); }
  const Identity& identity() const { return identity_; }
  // While `find_fault` gives an error, a check at --health-listen fails with it.
  void SetFaultFinder(std::function<absl::Status()> find_fault) {
    find_fault_ = std::move(find_fault);
  }
  [[noreturn]] void Run() { process_.Run(); }

 private:
  Process process_;
  std::string server_address_;
  std::string health_address_;
  Identity identity_;
  std::function<absl::Status()> find_fault_ = absl::OkStatus;
};

}  // namespace pinnace
