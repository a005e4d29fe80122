#include "libs/process/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/open_files.h"
#include "libs/base/output_file.h"
#include "libs/base/process_probe.h"
#include "libs/process/prometheus_metrics.h"

// jemalloc's settings: a service is nearly all one thread, and should soon give back what it frees.
extern "C" {
const char* malloc_conf = "narenas:1,dirty_decay_ms:3000";
}

namespace pinnace {
namespace {

LogLevel LevelNamed(const std::string& name) {
  if (name == "debug") return LogLevel::kDebug;
  if (name == "warning") return LogLevel::kWarning;
  if (name == "error") return LogLevel::kError;
  return LogLevel::kInfo;
}

// Marks every socket close-on-exec. Asio does not, so its sockets would outlive an exec and keep
// their ports.
void CloseSocketsOnExec() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int descriptor = 0;
    if (!absl::SimpleAtoi(entry.path().filename().string(), &descriptor)) continue;
    if (descriptor > STDERR_FILENO && entry.is_socket(ignored)) {
      fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
  }
}

}  // namespace

Process::Process(const std::string& name, const std::string& summary)
    : name_(name),
      command_("pinnace-" + name, summary),
      metrics_(std::make_unique<PrometheusMetrics>(loop_)) {
  loop_.ReportTo(*metrics_);
  command_.Option("--credentials", credentials_folder_, "The folder with ca.crt, tls.crt, tls.key")
      .Placeholder("DIR")
      .Required();
  command_.Option("--log-level", log_level_, "The least that is logged (default: info)")
      .OneOf({"debug", "info", "warning", "error"});
  command_.Option("--log-format", log_format_, "Lines of text (default), or of JSON")
      .OneOf({"text", "json"});
  command_
      .Option("--metrics-listen", metrics_address_,
              "Where to serve /metrics over plain HTTP, to anyone; port 0 picks a free one")
      .Placeholder("IP:PORT");
  command_
      .Option("--metrics-target", metrics_target_file_,
              "Write that address here, for Prometheus' file_sd_configs")
      .Placeholder("FILE");
  command_.Flag("--answer-probes", answer_probes_,
                "Tell `pinnace status` on this machine whether this process is serving");
}

Process::~Process() = default;

absl::Status Process::ExposeMetrics() {
  if (metrics_address_.empty()) return absl::OkStatus();
  const absl::StatusOr<std::string> address = metrics_->Expose(metrics_address_);
  if (!address.ok()) return address.status();
  Log(LogLevel::kInfo, "serving metrics at http://", *address, "/metrics");
  ChangeFlag("--metrics-listen", *address);
  if (metrics_target_file_.empty()) return absl::OkStatus();
  const boost::json::object target = {{"targets", boost::json::array{*address}},
                                      {"labels", boost::json::object{{"service", name_}}}};
  return WriteOutput(metrics_target_file_, "[" + boost::json::serialize(target) + "]\n", 0644,
                     Durability::kRemadeAtStart);
}

absl::Status Process::CheckHealth() const {
  if (absl::Status status = CheckOpenFiles(); !status.ok()) return status;
  return health_check_();
}

int Process::Main(int argc, const char* const* argv, std::function<absl::Status()> body) {
  arguments_.assign(argv, argv + argc);
  command_.OnRun([this, body = std::move(body)]() -> absl::Status {
    StartLogging(name_, LevelNamed(log_level_),
                 log_format_ == "json" ? LogFormat::kJson : LogFormat::kText);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    loop_.StopOnSignals();
    absl::StatusOr<Credentials> credentials = ReadCredentials(credentials_folder_);
    if (!credentials.ok()) return credentials.status();
    credentials_ = *std::move(credentials);
    if (absl::Status status = ExposeMetrics(); !status.ok()) return status;
    if (answer_probes_) {
      probes_ = std::make_unique<ProbeResponder>(loop_, [this] { return CheckHealth(); });
    }
    return body();
  });
  return command_.Main(argc, argv);
}

void Process::Run() {
  loop_.Run();
  Log(LogLevel::kInfo, "stopping");
  before_exit_();
  std::fflush(nullptr);
  std::_Exit(EXIT_SUCCESS);
}

void Process::RestartInPlace() {
  before_exit_();
  std::fflush(nullptr);
  CloseSocketsOnExec();
  std::vector<char*> argv;
  for (std::string& argument : arguments_) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  Die(absl::ErrnoToStatus(errno, "cannot start afresh").message());
}

void Process::ChangeFlag(const std::string& flag, const std::string& value) {
  for (size_t i = 1; i < arguments_.size(); ++i) {
    if (arguments_[i - 1] == flag) arguments_[i] = value;
    if (absl::StartsWith(arguments_[i], flag + "=")) arguments_[i] = absl::StrCat(flag, "=", value);
  }
}

void Process::KeepCertificate(CertificateKeeper::Renewer renew) {
  keeper_.emplace(loop_.environment(), credentials_folder_, credentials_.own.certificate,
                  std::move(renew), [this] {
                    Log(LogLevel::kInfo, "renewed the certificate; starting afresh to use it");
                    RestartInPlace();
                  });
}

}  // namespace pinnace
