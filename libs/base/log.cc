#include "libs/base/log.h"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <boost/json/serialize.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

// The logger is set before any thread starts. It is never freed, as threads may log while the
// process exits.
spdlog::logger* logger = nullptr;
LogFormat log_format = LogFormat::kText;

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  switch (level) {
    case LogLevel::kDebug:
      return spdlog::level::debug;
    case LogLevel::kInfo:
      return spdlog::level::info;
    case LogLevel::kWarning:
      return spdlog::level::warn;
    case LogLevel::kError:
      break;
  }
  return spdlog::level::err;
}

}  // namespace

void StartLogging(absl::string_view process, LogLevel least, LogFormat format) {
  log_format = format;
  logger =
      new spdlog::logger(std::string(process), std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern(
      format == LogFormat::kText
          ? "%Y-%m-%dT%H:%M:%S.%eZ %l %n: %v"
          : R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","process":"%n","message":%v})",
      spdlog::pattern_time_type::utc);
  logger->set_level(ToSpdlog(least));
}

bool IsLogged(LogLevel level) { return logger != nullptr && logger->should_log(ToSpdlog(level)); }

void LogLine(LogLevel level, absl::string_view line) {
  if (!IsLogged(level)) return;
  const std::string printable = Printable(line);
  const std::string text = log_format == LogFormat::kJson
                               ? boost::json::serialize(boost::json::string_view(printable))
                               : absl::StrReplaceAll(printable, {{"\n", "\\n"}});
  logger->log(ToSpdlog(level), spdlog::string_view_t(text));
}

void Die(absl::string_view why) {
  absl::FPrintF(stderr, "fatal: %s\n", Printable(why));
  std::abort();
}

}  // namespace pinnace
