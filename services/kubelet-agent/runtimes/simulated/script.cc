#include "services/kubelet-agent/runtimes/simulated/script.h"

#include <cstdint>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

bool ParseSpan(const std::string& text, absl::Duration& span) {
  return absl::ParseDuration(text, &span) && span >= absl::ZeroDuration();
}

bool ParseExitCode(const std::string& text, int& code) {
  return absl::SimpleAtoi(text, &code) && code >= 0 && code <= UINT8_MAX;
}

bool ParseBool(const std::string& text, bool& value) {
  value = text == "true";
  return value || text == "false";
}

}  // namespace

Script ScriptOf(const v1::Pod& pod) {
  Script script{.restarts = pod.spec().restart_policy() == "Always"};
  if (script.restarts) script.run_for = absl::InfiniteDuration();
  const auto& annotations = pod.metadata().annotations();
  if (annotations.empty()) return script;

  constexpr size_t kLongestQuote = 64;
  // Leaves `value` as it is unless the annotation is there and can be parsed.
  const auto read = [&]<typename T>(const char* key, T& value, auto parse, const char* wanted) {
    const auto found = annotations.find(key);
    if (found == annotations.end()) return;
    T parsed{};
    if (parse(found->second, parsed)) {
      value = parsed;
    } else {
      script.complaints.push_back(absl::StrCat("annotation ", key, " is ignored: \"",
                                               Truncate(found->second, kLongestQuote), "\" is not ",
                                               wanted));
    }
  };
  read(kStartDelayAnnotation, script.start_delay, ParseSpan, "a length of time, such as 5s");
  read(kRunForAnnotation, script.run_for, ParseSpan, "a length of time, such as 5s");
  read(kExitCodeAnnotation, script.exit_code, ParseExitCode, "a number from 0 to 255");
  read(kReadyAnnotation, script.ready, ParseBool, "true or false");
  return script;
}

}  // namespace pinnace::kubelet_agent
