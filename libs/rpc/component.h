#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/base/command_line.h"
#include "libs/base/environment.h"
#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/rpc/certificate_keeper.h"
#include "libs/rpc/credentials.h"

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
  // Runs `task` before the process ends in that way, or starts afresh.
  void BeforeLeaving(Task task) { before_leaving_ = std::move(task); }

  // Runs the program again in this process. That loses all that is in memory, as a crash would, but
  // needs nobody to restart it.
  [[noreturn]] void StartAfresh();
  // Gives a flag that was on the command line another value, for StartAfresh().
  void ChangeFlag(const std::string& flag, const std::string& value);
  // Has the certificate renewed in good time, and then starts afresh to use it.
  void KeepCertificate(CertificateKeeper::Renewer renew);

 private:
  const std::string name_;
  Command command_;
  std::string credentials_folder_;
  std::string log_level_ = "info";
  Credentials credentials_;
  std::vector<std::string> arguments_;
  EventLoop loop_;
  Task before_leaving_ = [] {};
  std::optional<CertificateKeeper> keeper_;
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
  // Adds the flag --leader-elect.
  void AddElectionFlag(bool& elect);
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
