#include "services/kubelet-agent/runtimes/cri/probes/response_head.h"

#include <iterator>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr size_t kMaxHeadBytes = 10 << 20;
constexpr absl::string_view kKeptFields[] = {"content-length", "location", "trailer",
                                             "transfer-encoding"};

absl::Status Malformed(absl::string_view what, absl::string_view text) {
  return absl::UnknownError(absl::StrCat("malformed ", what, " ", QuotedExcerpt(text)));
}

bool IsDecimal(absl::string_view text) {
  return !text.empty() && absl::c_all_of(text, absl::ascii_isdigit);
}

bool IsFieldName(absl::string_view text) {
  return !text.empty() && absl::c_all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("!#$%&'*+-.^_`|~ ", c);
  });
}

bool IsInformational(int status) { return status / 100 == 1; }

absl::StatusOr<bool> IsChunked(const HeaderFields& fields) {
  const std::vector<std::string> encodings = fields.ValuesOf("transfer-encoding");
  if (encodings.empty()) return false;
  if (encodings.size() > 1) return absl::UnknownError("more than one Transfer-Encoding");
  if (!absl::EqualsIgnoreCase(encodings[0], "chunked")) {
    return absl::UnknownError("unsupported Transfer-Encoding " + QuotedExcerpt(encodings[0]));
  }
  for (const std::string& names : fields.ValuesOf("trailer")) {
    for (const absl::string_view word : absl::StrSplit(names, ',')) {
      const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(word));
      if (name == "content-length" || name == "trailer" || name == "transfer-encoding") {
        return Malformed("Trailer", names);
      }
    }
  }
  return true;
}

absl::StatusOr<std::optional<uint64_t>> ContentLengthOf(const HeaderFields& fields) {
  const std::vector<std::string> lengths = fields.ValuesOf("content-length");
  if (lengths.empty()) return std::nullopt;
  for (const std::string& other : lengths) {
    if (other != lengths[0]) return absl::UnknownError("Content-Length has two different values");
  }
  int64_t length = 0;
  if (!IsDecimal(lengths[0]) || !absl::SimpleAtoi(lengths[0], &length)) {
    return Malformed("Content-Length", lengths[0]);
  }
  return std::optional<uint64_t>(length);
}

}  // namespace

absl::Status HeaderFields::AddLine(absl::string_view line) {
  const auto is_control = [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; };
  if (absl::c_any_of(line, is_control)) return Malformed("header line", line);

  const bool is_folded = line[0] == ' ' || line[0] == '\t';
  if (is_folded) {
    if (!last_name_) return Malformed("header line", line);
    if (!kept_.contains(*last_name_)) return absl::OkStatus();
    std::string& value = std::prev(kept_.upper_bound(*last_name_))->second;
    absl::StrAppend(&value, value.empty() ? "" : " ", absl::StripAsciiWhitespace(line));
    return absl::OkStatus();
  }

  const size_t colon = line.find(':');
  const absl::string_view name = line.substr(0, colon);
  if (colon == line.npos || !IsFieldName(name)) return Malformed("header line", line);
  last_name_ = absl::AsciiStrToLower(name);
  if (absl::c_linear_search(kKeptFields, *last_name_)) {
    kept_.emplace(*last_name_, absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  return absl::OkStatus();
}

std::vector<std::string> HeaderFields::ValuesOf(const std::string& name) const {
  std::vector<std::string> values;
  const auto [begin, end] = kept_.equal_range(name);
  for (auto field = begin; field != end; ++field) {
    values.emplace_back(absl::StripAsciiWhitespace(field->second));
  }
  return values;
}

std::optional<absl::StatusOr<ResponseHead>> ResponseHeadReader::Read(absl::string_view& bytes) {
  while (!bytes.empty()) {
    const size_t newline = bytes.find('\n');
    const size_t taken = newline == bytes.npos ? bytes.size() : newline + 1;
    bytes_read_ += taken;
    if (bytes_read_ > kMaxHeadBytes) return absl::UnknownError("the header is over 10 MiB");
    absl::StrAppend(&line_, bytes.substr(0, newline));
    bytes.remove_prefix(taken);
    if (newline == bytes.npos) break;

    const std::string line = std::exchange(line_, "");
    if (auto result = OnLine(absl::StripSuffix(line, "\r"))) return result;
  }
  return std::nullopt;
}

absl::StatusOr<ResponseHeadReader::StatusLine> ResponseHeadReader::ParseStatusLine(
    absl::string_view line) {
  absl::string_view rest = line;
  if (!absl::ConsumePrefix(&rest, "HTTP/")) return Malformed("HTTP response", line);
  const absl::string_view version = rest.substr(0, rest.find(' '));
  if (version.size() != 3 || !absl::ascii_isdigit(version[0]) || version[1] != '.' ||
      !absl::ascii_isdigit(version[2])) {
    return Malformed("HTTP version", version);
  }
  rest.remove_prefix(version.size());
  while (absl::StartsWith(rest, " ")) rest.remove_prefix(1);

  const absl::string_view code = rest.substr(0, rest.find(' '));
  int status = 0;
  if (code.size() != 3 || !IsDecimal(absl::StripPrefix(code, "+")) ||
      !absl::SimpleAtoi(code, &status)) {
    return Malformed("HTTP status code", code);
  }
  // Go treats the version 0.0 as 1.1.
  return StatusLine{.status = status, .allows_chunks = version >= "1.1" || version == "0.0"};
}

std::optional<absl::StatusOr<ResponseHead>> ResponseHeadReader::OnLine(absl::string_view line) {
  if (!status_line_) {
    const absl::StatusOr<StatusLine> parsed = ParseStatusLine(line);
    if (!parsed.ok()) return parsed.status();
    status_line_ = *parsed;
    return std::nullopt;
  }
  if (!line.empty()) {
    const absl::Status added = fields_.AddLine(line);
    if (!added.ok()) return added;
    return std::nullopt;
  }

  absl::StatusOr<ResponseHead> head = Head();
  constexpr int kSwitchingProtocols = 101;
  const bool interim =
      head.ok() && IsInformational(head->status) && head->status != kSwitchingProtocols;
  if (!interim) return head;
  status_line_.reset();
  fields_ = {};
  return std::nullopt;
}

absl::StatusOr<ResponseHead> ResponseHeadReader::Head() const {
  const absl::StatusOr<bool> chunked = status_line_->allows_chunks ? IsChunked(fields_) : false;
  if (!chunked.ok()) return chunked.status();
  const absl::StatusOr<std::optional<uint64_t>> length = ContentLengthOf(fields_);
  if (!length.ok()) return length.status();

  ResponseHead head{.status = status_line_->status};
  const std::vector<std::string> locations = fields_.ValuesOf("location");
  if (!locations.empty()) head.location = locations[0];
  constexpr int kNoContent = 204;
  constexpr int kNotModified = 304;
  if (IsInformational(head.status) || head.status == kNoContent || head.status == kNotModified) {
    head.body_length = 0;
  } else if (*chunked) {
    head.chunked = true;
  } else {
    head.body_length = *length;
  }
  return head;
}

}  // namespace pinnace::kubelet_agent
