#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "libs/base/command_line.h"
#include "libs/base/environment.h"
#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/rpc/certificates.h"

namespace pinnace {

// What the main() of every service shares: the flags --credentials and --log-level, the event
// loop, and the way out.
class Process {
 public:
  // `name` is as in the log: "scheduler" for the program pinnace-scheduler.
  Process(const std::string& name, const std::string& summary);

  // For the program's own flags.
  Command& command() { return command_; }

  // Reads the flags and the credentials, starts the log, and calls `body`. Returns the exit status.
  int Main(int argc, const char* const* argv, std::function<absl::Status()> body);

  // The rest is for `body`.
  const Credentials& credentials() const { return credentials_; }
  EventLoop& loop() { return loop_; }
  // Runs the loop until SIGINT or SIGTERM, then exits with status 0. No destructor runs: a service
  // must survive SIGKILL anyway, and freeing a large cache would only keep the user waiting.
  [[noreturn]] void Run();

 private:
  const std::string name_;
  Command command_;
  std::string credentials_folder_;
  std::string log_level_ = "info";
  Credentials credentials_;
  EventLoop loop_;
};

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
  // `body` builds the core and calls Run(), or returns the reason why it cannot.
  int Main(int argc, const char* const* argv, Body body);

  // The rest is for `body`.
  const Credentials& credentials() const { return process_.credentials(); }
  EventLoop& loop() { return process_.loop(); }
  const Identity& identity() const { return identity_; }
  [[noreturn]] void Run() { process_.Run(); }

 private:
  Process process_;
  std::string server_address_;
  std::string health_address_;
  Identity identity_;
};

}  // namespace pinnace
