#pragma once

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

namespace pinnace {

enum class LogLevel { kDebug, kInfo, kWarning, kError };
enum class LogFormat { kText, kJson };

// Sends this process's log to standard error. Until it is called nothing is logged, which keeps
// tests and simulations quiet.
void StartLogging(absl::string_view process, LogLevel least, LogFormat format = LogFormat::kText);

bool IsLogged(LogLevel level);
void LogLine(LogLevel level, absl::string_view line);

// Logs the concatenation of `parts`.
//
//   Log(LogLevel::kWarning, "cannot bind ", pod.name(), ": ", status.message());
template <typename... Parts>
void Log(LogLevel level, const Parts&... parts) {
  if (IsLogged(level)) LogLine(level, absl::StrCat(parts...));
}

// Ends the process because an invariant is broken. Never call this for bad input.
[[noreturn]] void Die(absl::string_view why);

}  // namespace pinnace
