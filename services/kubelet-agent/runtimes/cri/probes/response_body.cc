#include "services/kubelet-agent/runtimes/cri/probes/response_body.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr size_t kMaxFramingBytes = 4 << 10;
constexpr int64_t kMaxChunkOverhead = 16 << 10;

// Parses a line such as "1f;name=value\r\n". Unlike a header line, it may not end in a bare LF.
std::optional<uint64_t> ParseChunkSize(absl::string_view line) {
  constexpr size_t kMaxDigits = 16;
  if (!absl::ConsumeSuffix(&line, "\r\n")) return std::nullopt;
  if (absl::StrContains(line, '\r')) return std::nullopt;
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  const absl::string_view digits = line.substr(0, line.find(';'));
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, 16);
  if (error != std::errc() || end != digits.end() || digits.size() > kMaxDigits) {
    return std::nullopt;
  }
  return size;
}

absl::Status CheckTrailers(absl::string_view text) {
  HeaderFields trailers;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripSuffix(line, "\r");
    if (line.empty()) break;
    if (absl::Status added = trailers.AddLine(line); !added.ok()) return added;
  }
  return absl::OkStatus();
}

}  // namespace

ResponseBodyReader::ResponseBodyReader(const ResponseHead& head) {
  if (head.chunked) {
    part_ = Part::kChunkSize;
  } else if (head.body_length) {
    part_ = Part::kSizedBody;
    left_in_part_ = *head.body_length;
  }
}

std::optional<absl::Status> ResponseBodyReader::Read(absl::string_view bytes) {
  if (part_ == Part::kSizedBody && left_in_part_ == 0) return absl::OkStatus();
  while (!bytes.empty()) {
    const bool in_data =
        part_ == Part::kUntilClosed || part_ == Part::kSizedBody || part_ == Part::kChunk;
    std::optional<absl::Status> result = in_data ? SkipData(bytes) : ReadFraming(bytes);
    if (result) return result;
  }
  return std::nullopt;
}

absl::Status ResponseBodyReader::AtEnd() const {
  if (part_ == Part::kUntilClosed) return absl::OkStatus();
  return absl::UnknownError("the connection was closed before the end of the body");
}

std::optional<absl::Status> ResponseBodyReader::SkipData(absl::string_view& bytes) {
  const uint64_t skipped = std::min<uint64_t>({bytes.size(), left_in_part_, left_to_check_});
  bytes.remove_prefix(skipped);
  left_in_part_ -= skipped;
  left_to_check_ -= skipped;
  if (left_to_check_ == 0) return absl::OkStatus();
  if (left_in_part_ > 0) return std::nullopt;
  if (part_ == Part::kSizedBody) return absl::OkStatus();
  part_ = Part::kChunkEnd;
  return std::nullopt;
}

std::optional<absl::Status> ResponseBodyReader::ReadFraming(absl::string_view& bytes) {
  framing_ += bytes[0];
  bytes.remove_prefix(1);
  if (framing_.size() > kMaxFramingBytes) {
    return absl::UnknownError("a chunk's size line or the trailers are over 4 KiB");
  }

  if (part_ == Part::kChunkSize && framing_.back() == '\n') {
    const std::string line = std::exchange(framing_, "");
    return OnChunkSize(line);
  }
  if (part_ == Part::kChunkEnd && framing_.size() == 2) {
    if (framing_ != "\r\n") return absl::UnknownError("a chunk does not end in CRLF");
    framing_.clear();
    part_ = Part::kChunkSize;
  }
  if (part_ == Part::kTrailers && (framing_ == "\r\n" || absl::EndsWith(framing_, "\r\n\r\n"))) {
    return CheckTrailers(framing_);
  }
  return std::nullopt;
}

std::optional<absl::Status> ResponseBodyReader::OnChunkSize(absl::string_view line) {
  const std::optional<uint64_t> size = ParseChunkSize(line);
  if (!size) return absl::UnknownError("malformed chunk size " + QuotedExcerpt(line));

  // As in Go, each chunk is allowed 16 bytes of framing, and two more for each byte of its data.
  const auto allowed = static_cast<int64_t>(16 + 2 * std::min<uint64_t>(*size, kMaxChunkOverhead));
  overhead_ = std::max<int64_t>(0, overhead_ + static_cast<int64_t>(line.size()) - allowed);
  if (*size > 0 && overhead_ > kMaxChunkOverhead) {
    return absl::UnknownError("the chunks hold too little data for their extensions");
  }
  part_ = *size == 0 ? Part::kTrailers : Part::kChunk;
  left_in_part_ = *size;
  return std::nullopt;
}

}  // namespace pinnace::kubelet_agent
