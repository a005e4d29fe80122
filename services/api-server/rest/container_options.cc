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

template <typename Request>
Request RequestForContainer(const Route& route, const HttpFields& query) {
  Request request;
  request.set_namespace_(route.key.ns);
  request.set_pod(route.key.name);
  request.set_container(std::string(TextOption(query, "container")));
  return request;
}

// Returns the option `name`, or nothing if it is absent. Fails if it is not an integer. A value
// below `minimum`, which is 0 or 1, adds to `errors`.
absl::StatusOr<std::optional<int64_t>> CountOption(const HttpFields& query, absl::string_view name,
                                                   int64_t minimum, FieldErrors& errors) {
  if (TextOption(query, name).empty()) return std::nullopt;
  const absl::StatusOr<int64_t> count = IntegerOption(query, name);
  if (!count.ok()) return count.status();
  if (*count < minimum) {
    errors.Invalid(FieldPath(name), *count,
                   minimum == 0 ? "must be greater than or equal to 0" : "must be greater than 0");
  }
  return std::optional(*count);
}

// Returns the time from which a log is wanted, by ?sinceSeconds or ?sinceTime, or the infinite
// past.
absl::StatusOr<absl::Time> LogStartOption(const HttpFields& query, absl::Time now,
                                          FieldErrors& errors) {
  const auto seconds = CountOption(query, "sinceSeconds", /*minimum=*/1, errors);
  if (!seconds.ok()) return seconds.status();
  const absl::string_view text = TextOption(query, "sinceTime");
  if (text.empty()) {
    return seconds->has_value() ? now - absl::Seconds(**seconds) : absl::InfinitePast();
  }

  absl::Time since;
  if (!absl::ParseTime(absl::RFC3339_full, text, &since, nullptr) ||
      since == absl::InfiniteFuture()) {
    return BadRequestError(absl::StrCat(
        "sinceTime must be a time such as 2025-01-31T12:00:00Z, not ", QuotedExcerpt(text)));
  }
  if (seconds->has_value()) {
    errors.Forbidden(FieldPath("sinceTime"),
                     "at most one of `sinceTime` or `sinceSeconds` may be specified");
  }
  return since;
}

}  // namespace

absl::StatusOr<v1::LogsRequest> ReadLogOptions(const Route& route, const HttpFields& query,
                                               absl::Time now) {
  auto request = RequestForContainer<v1::LogsRequest>(route, query);
  request.set_follow(IsFlagOn(query, "follow"));
  request.set_previous(IsFlagOn(query, "previous"));
  request.set_timestamps(IsFlagOn(query, "timestamps"));

  FieldErrors errors;
  const auto tail_lines = CountOption(query, "tailLines", /*minimum=*/0, errors);
  if (!tail_lines.ok()) return tail_lines.status();
  const auto limit_bytes = CountOption(query, "limitBytes", /*minimum=*/1, errors);
  if (!limit_bytes.ok()) return limit_bytes.status();
  const absl::StatusOr<absl::Time> since = LogStartOption(query, now, errors);
  if (!since.ok()) return since.status();
  if (!errors.empty()) return InvalidError(Kind{.name = "PodLogOptions"}, route.key.name, errors);
  if (tail_lines->has_value()) request.set_tail_lines(**tail_lines);
  if (limit_bytes->has_value()) request.set_limit_bytes(**limit_bytes);
  if (*since > absl::UnixEpoch()) {
    google::protobuf::Timestamp& time = *request.mutable_since_time();
    time = ToTimestamp(*since);
    time.set_nanos(absl::ToTimespec(*since).tv_nsec);
  }
  return request;
}

absl::StatusOr<CommandOptions> ReadCommandOptions(const Route& route, const HttpFields& query) {
  const bool tty = IsFlagOn(query, "tty");
  CommandOptions options{.start = RequestForContainer<v1::ExecStart>(route, query),
                         .streams = {.input = IsFlagOn(query, "stdin"),
                                     .output = IsFlagOn(query, "stdout"),
                                     .error_output = IsFlagOn(query, "stderr") && !tty,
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
