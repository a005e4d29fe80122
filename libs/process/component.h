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
// With --health-listen, the component's certificate must name the host that health checks connect
// to.
class Component {
 public:
  using Body = std::function<absl::Status(Environment, Client&)>;

  Component(const std::string& name, const std::string& summary);

  Command& command() { return process_.command(); }
  // Adds the flag --leader-elect.
  void AddElectionFlag(bool& elect);
  // Connects to the api-server, calls `body`, and returns the exit status. `body` builds the core
  // and calls Run(), or returns the reason why it cannot.
  int Main(int argc, const char* const* argv, Body body);

  // The methods below are for use by `body`.
  const Credentials& credentials() const { return process_.credentials(); }
  // Returns the value of --server: one HOST:PORT, or several separated by commas.
  const std::string& server_addresses() const { return server_addresses_; }
  EventLoop& loop() { return process_.loop(); }
  const Identity& identity() const { return identity_; }
  // While `find_problem` returns an error, a health check at --health-listen fails with that error.
  void SetProblemFinder(std::function<absl::Status()> find_problem) {
    find_problem_ = std::move(find_problem);
  }
  [[noreturn]] void Run() { process_.Run(); }

 private:
  Process process_;
  std::string server_addresses_;
  std::string health_address_;
  Identity identity_;
  std::function<absl::Status()> find_problem_ = absl::OkStatus;
};

}  // namespace pinnace
