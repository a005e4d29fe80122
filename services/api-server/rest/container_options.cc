#include "services/api-server/rest/container_options.h"

#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/streams/port_session.h"

namespace pinnace::api_server::rest {
namespace {

bool IsOn(const HttpFields& query, absl::string_view flag) {
  return FlagOption(query, flag).value_or(false);
}

template <typename Request>
Request RequestForContainer(const Route& route, const HttpFields& query) {
  Request request;
  request.set_namespace_(route.key.ns);
  request.set_pod(route.key.name);
  request.set_container(std::string(TextOption(query, "container")));
  return request;
}

// Nothing if it is absent. One that is no integer goes to `unreadable`.
std::optional<int64_t> CountOption(const HttpFields& query, absl::string_view name, int64_t least,
                                   absl::Status& unreadable, FieldErrors& errors) {
  const absl::StatusOr<int64_t> count = IntegerOption(query, name);
  unreadable.Update(count.status());
  if (!count.ok() || TextOption(query, name).empty()) return std::nullopt;
  if (*count < least) {
    errors.Invalid(FieldPath(name), *count,
                   least == 0 ? "must be greater than or equal to 0" : "must be greater than 0");
  }
  return *count;
}

}  // namespace

absl::StatusOr<v1::LogsRequest> ReadLogOptions(const Route& route, const HttpFields& query,
                                               absl::Time now) {
  auto request = RequestForContainer<v1::LogsRequest>(route, query);
  request.set_follow(IsOn(query, "follow"));
  request.set_previous(IsOn(query, "previous"));
  request.set_timestamps(IsOn(query, "timestamps"));

  absl::Status unreadable;
  FieldErrors errors;
  if (const auto lines = CountOption(query, "tailLines", 0, unreadable, errors)) {
    request.set_tail_lines(*lines);
  }
  if (const auto bytes = CountOption(query, "limitBytes", 1, unreadable, errors)) {
    request.set_limit_bytes(*bytes);
  }
  const auto seconds = CountOption(query, "sinceSeconds", 1, unreadable, errors);
  if (!unreadable.ok()) return unreadable;

  absl::Time since = seconds ? now - absl::Seconds(*seconds) : absl::InfinitePast();
  if (const absl::string_view text = TextOption(query, "sinceTime"); !text.empty()) {
    if (!absl::ParseTime(absl::RFC3339_full, text, &since, nullptr) ||
        since == absl::InfiniteFuture()) {
      return BadRequestError(absl::StrCat(
          "sinceTime must be a time such as 2025-01-31T12:00:00Z, not ", QuotedExcerpt(text)));
    }
    if (seconds) {
      errors.Forbidden(FieldPath("sinceTime"),
                       "at most one of `sinceTime` or `sinceSeconds` may be specified");
    }
  }
  if (!errors.empty()) return InvalidError(Kind{.name = "PodLogOptions"}, route.key.name, errors);
  if (since > absl::UnixEpoch()) {
    google::protobuf::Timestamp& time = *request.mutable_since_time();
    time = ToTimestamp(since);
    time.set_nanos(absl::ToTimespec(since).tv_nsec);
  }
  return request;
}

absl::StatusOr<CommandOptions> ReadCommandOptions(const Route& route, const HttpFields& query) {
  const bool tty = IsOn(query, "tty");
  CommandOptions options{.start = RequestForContainer<v1::ExecStart>(route, query),
                         .streams = {.input = IsOn(query, "stdin"),
                                     .output = IsOn(query, "stdout"),
                                     .error_output = IsOn(query, "stderr") && !tty,
                                     .resize = tty}};
  if (!options.streams.input && !options.streams.output && !options.streams.error_output) {
    return BadRequestError("you must specify at least 1 of stdin, stdout, stderr");
  }
  options.start.set_tty(tty);
  options.start.set_with_input(options.streams.input);
  options.start.set_attach(route.verb == Route::Verb::kAttach);
  for (const auto& [name, value] : query) {
    if (name == "command" && !options.start.attach()) options.start.add_command(value);
  }
  return options;
}

absl::StatusOr<std::vector<uint16_t>> ReadPortsOption(const HttpFields& query) {
  std::vector<uint16_t> ports;
  for (const auto& [name, value] : query) {
    if (name != "ports") continue;
    for (const absl::string_view text : absl::StrSplit(value, ',')) {
      const std::optional<uint16_t> port = streams::ParsePort(text);
      if (!port) {
        return BadRequestError(
            absl::StrCat("ports must be between 1 and 65535, not ", QuotedExcerpt(text)));
      }
      ports.push_back(*port);
    }
  }
  if (ports.empty() || ports.size() > streams::kMaxChannelPorts) {
    return BadRequestError(absl::StrCat("ports must list 1 to ", streams::kMaxChannelPorts,
                                        " ports, as in ?ports=80,443"));
  }
  return ports;
}

}  // namespace pinnace::api_server::rest
