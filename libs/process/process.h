#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/base/command_line.h"
#include "libs/base/event_loop.h"
#include "libs/pki/credentials.h"
#include "libs/rpc/certificate_keeper.h"

namespace pinnace {

class PrometheusMetrics;
class ProbeResponder;

// What the main() of every service shares: the flags for credentials, the log and metrics, the
// event loop, and how the process exits or restarts.
class Process {
 public:
  // `name` is what the log calls the process: "scheduler" for the program pinnace-scheduler.
  Process(const std::string& name, const std::string& summary);
  ~Process();

  // Returns the command, to which the program adds its own flags before Main().
  Command& command() { return command_; }

  // Reads the flags and the credentials, starts the log, and calls `body`. Returns the exit status.
  int Main(int argc, const char* const* argv, std::function<absl::Status()> body);

  // The methods below are for use by `body`.
  const Credentials& credentials() const { return credentials_; }
  const std::string& credentials_folder() const { return credentials_folder_; }
  EventLoop& loop() { return loop_; }
  // Runs the loop until SIGINT or SIGTERM, then exits with status 0. No destructor runs: a service
  // must survive SIGKILL anyway, and freeing a large cache would only keep the user waiting.
  [[noreturn]] void Run();
  // Sets a task to run before Run() exits, and before RestartInPlace().
  void BeforeExit(Task task) { before_exit_ = std::move(task); }

  // With --answer-probes, `check` is called on the loop to tell whether the process is serving.
  void SetHealthCheck(std::function<absl::Status()> check) { health_check_ = std::move(check); }

  // Runs the program again in this process. That loses all that is in memory, as a crash would, but
  // needs nobody to restart it.
  [[noreturn]] void RestartInPlace();
  // Gives a flag that was on the command line another value, for RestartInPlace().
  void ChangeFlag(const std::string& flag, const std::string& value);
  // Renews the certificate before it expires, and then restarts in place to use it.
  void KeepCertificate(CertificateKeeper::Renewer renew);

 private:
  absl::Status ExposeMetrics();
  absl::Status CheckHealth() const;

  const std::string name_;
  Command command_;
  std::string credentials_folder_;
  std::string log_level_ = "info";
  std::string log_format_ = "text";
  std::string metrics_address_;
  std::string metrics_target_file_;
  bool answer_probes_ = false;
  Credentials credentials_;
  std::vector<std::string> arguments_;  // The command line for RestartInPlace().
  EventLoop loop_;
  std::unique_ptr<PrometheusMetrics> metrics_;
  std::function<absl::Status()> health_check_ = [] { return absl::OkStatus(); };
  std::unique_ptr<ProbeResponder> probes_;
  Task before_exit_ = [] {};
  std::optional<CertificateKeeper> keeper_;
};

}  // namespace pinnace
