#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// Probes must pass and fail where the kubelet's do, so responses are read by the rules of Go's
// client. Those are looser than Beast's: lines may end in a bare LF, the reason phrase is optional,
// and a field's name may hold spaces.
namespace pinnace::kubelet_agent {

// The header fields of a response, or its trailers. Only those that a probe needs are kept.
class HeaderFields {
 public:
  // Takes a line that is not empty, without its line ending.
  absl::Status AddLine(absl::string_view line);
  // Returns each value of a field, which must be content-length, location, trailer or
  // transfer-encoding.
  std::vector<std::string> ValuesOf(const std::string& name) const;

 private:
  std::multimap<std::string, std::string> kept_;  // By name, in lower case.
  std::optional<std::string> last_name_;          // The field that a folded line would continue.
};

struct ResponseHead {
  int status = 0;
  std::string location;
  bool chunked = false;
  std::optional<uint64_t> body_length;  // With neither this nor chunks, closing ends the body.
};

// Reads the status line and header of the final response, passing over those such as 100 Continue.
//
//   absl::string_view bytes = "HTTP/1.1 200\n\nok";
//   reader.Read(bytes);  // Returns the status 200, and leaves "ok" in `bytes`.
class ResponseHeadReader {
 public:
  // Consumes `bytes` up to the end of the head. Returns nothing while more are needed. The reader
  // must not be used again once it has returned a result.
  std::optional<absl::StatusOr<ResponseHead>> Read(absl::string_view& bytes);

 private:
  struct StatusLine {
    int status = 0;
    bool allows_chunks = false;  // HTTP/1.0 has none.
  };

  static absl::StatusOr<StatusLine> ParseStatusLine(absl::string_view line);
  std::optional<absl::StatusOr<ResponseHead>> OnLine(absl::string_view line);
  absl::StatusOr<ResponseHead> Head() const;

  size_t bytes_read_ = 0;
  std::string line_;  // The unfinished line.
  std::optional<StatusLine> status_line_;
  HeaderFields fields_;
};

}  // namespace pinnace::kubelet_agent
