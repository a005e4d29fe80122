#include "libs/rpc/error_encoding.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "pinnace/twin/cluster.pb.h"

namespace pinnace {
namespace {

constexpr char kErrorInfoType[] = "type.googleapis.com/google.rpc.ErrorInfo";
constexpr char kBadRequestType[] = "type.googleapis.com/google.rpc.BadRequest";

constexpr size_t kMaxTrailerBytes = 7'500;  // The rest of 8 KiB is for gRPC's own headers.
constexpr size_t kMaxMessageBytes = 1'400;
constexpr size_t kMaxNameBytes = 253;

void ToViolation(const FieldError& cause, twin::FieldViolation& violation) {
  violation.set_field(cause.field);
  violation.set_description(cause.message);
  violation.set_reason(cause.reason);
}

FieldError FromViolation(const twin::FieldViolation& violation) {
  return {violation.reason(), violation.field(), violation.description()};
}

twin::ErrorInfo InfoOf(const ErrorDetails& details) {
  twin::ErrorInfo info;
  info.set_reason(details.reason);
  info.set_domain("pinnace.dev");
  const std::pair<const char*, std::string> entries[] = {
      {"httpCode", absl::StrCat(details.http_code)},
      {"group", details.group},
      {"kind", details.kind},
      {"name", std::string(Truncate(details.name, kMaxNameBytes))},
  };
  for (const auto& [key, value] : entries) {
    if (value.empty()) continue;
    auto& entry = *info.add_metadata();
    entry.set_key(key);
    entry.set_value(value);
  }
  return info;
}

void ReadInfo(const twin::ErrorInfo& info, ErrorDetails& details) {
  details.reason = info.reason();
  for (const auto& entry : info.metadata()) {
    int number = 0;
    if (entry.key() == "httpCode" && absl::SimpleAtoi(entry.value(), &number)) {
      details.http_code = number;
    }
    if (entry.key() == "group") details.group = entry.value();
    if (entry.key() == "kind") details.kind = entry.value();
    if (entry.key() == "name") details.name = entry.value();
  }
}

void AddDetail(twin::RpcStatus& status, const char* type, const Message& detail) {
  auto& any = *status.add_details();
  any.set_type_url(type);
  any.set_value(detail.SerializeAsString());
}

// Returns the size of the trailers as they are sent: the message percent-encoded, and the details
// in base64.
size_t SizeAsHeaders(absl::string_view message, size_t details_bytes) {
  const size_t escaped_bytes =
      absl::c_count_if(message, [](char c) { return c < ' ' || c > '~' || c == '%'; });
  // An escape turns one byte into three, and base64 turns three bytes into four.
  return message.size() + 2 * escaped_bytes + details_bytes * 4 / 3;
}

}  // namespace

Trailers ToTrailers(const absl::Status& status) {
  std::string message(Truncate(status.message(), kMaxMessageBytes));
  if (message.size() < status.message().size()) message += "...";
  const ErrorDetails details = DetailsOf(status);

  twin::RpcStatus rpc_status;
  rpc_status.set_code(static_cast<int>(status.code()));
  rpc_status.set_message(message);
  AddDetail(rpc_status, kErrorInfoType, InfoOf(details));

  const size_t other_bytes = rpc_status.ByteSizeLong() + sizeof(kBadRequestType);
  twin::BadRequest causes;
  for (const FieldError& cause : details.causes) {
    ToViolation(cause, *causes.add_field_violations());
    if (SizeAsHeaders(message, other_bytes + causes.ByteSizeLong()) > kMaxTrailerBytes) {
      causes.mutable_field_violations()->RemoveLast();
      break;
    }
  }
  if (!causes.field_violations().empty()) AddDetail(rpc_status, kBadRequestType, causes);
  return {std::move(message), rpc_status.SerializeAsString()};
}

absl::Status FromTrailers(absl::StatusCode code, const Trailers& trailers) {
  const absl::Status plain(code, trailers.message);
  twin::RpcStatus rpc_status;
  if (!rpc_status.ParseFromString(trailers.details)) return plain;
  ErrorDetails details = DetailsOf(plain);
  for (const auto& any : rpc_status.details()) {
    twin::ErrorInfo info;
    twin::BadRequest causes;
    if (any.type_url() == kErrorInfoType && info.ParseFromString(any.value())) {
      ReadInfo(info, details);
    } else if (any.type_url() == kBadRequestType && causes.ParseFromString(any.value())) {
      for (const auto& violation : causes.field_violations()) {
        details.causes.push_back(FromViolation(violation));
      }
    }
  }
  return ApiError(code, trailers.message, details);
}

void ToTwin(const absl::Status& status, twin::Error& error) {
  const ErrorDetails details = DetailsOf(status);
  error.set_code(static_cast<int>(status.code()));
  error.set_message(std::string(status.message()));
  error.set_reason(details.reason);
  error.set_http_code(details.http_code);
  error.set_group(details.group);
  error.set_kind(details.kind);
  error.set_name(details.name);
  for (const FieldError& cause : details.causes) ToViolation(cause, *error.add_causes());
}

absl::Status FromTwin(const twin::Error& error) {
  ErrorDetails details{.reason = error.reason(),
                       .http_code = error.http_code(),
                       .group = error.group(),
                       .kind = error.kind(),
                       .name = error.name()};
  for (const auto& violation : error.causes()) details.causes.push_back(FromViolation(violation));
  return ApiError(static_cast<absl::StatusCode>(error.code()), error.message(), details);
}

}  // namespace pinnace
