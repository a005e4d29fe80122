#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace::cel {

// A URL as Go reads one, which is more leniently than RFC 3986 does: a path may hold spaces, say.
//
//   ParseUrl("HTTPS://[::1]:80/a b?k=v")  // scheme "https", host "[::1]:80", path "/a%20b"
struct Url {
  absl::string_view Hostname() const;  // The host without its port and its brackets.
  absl::string_view Port() const;
  // Returns the decoded keys and values of the query, in order, without those that are malformed.
  std::vector<std::pair<std::string, std::string>> QueryPairs() const;

  friend bool operator==(const Url&, const Url&) = default;

  std::string scheme;  // In lower case.
  std::string opaque;  // What follows the scheme if that is not a slash, as in "mailto:a@b".
  std::optional<std::string> user;  // Decoded, with the password.
  bool has_authority = false;
  std::string host;  // Decoded, with the port.
  std::string path;  // Escaped.
  std::optional<std::string> query;
  std::string fragment;  // Escaped.
};

// Whether `text` may be the target of an HTTP request: an absolute URL, an absolute path or "*".
bool IsRequestUri(absl::string_view text);

// Returns nothing unless `text` is a request's target, and is also valid with its fragment cut off.
std::optional<Url> ParseUrl(absl::string_view text);

}  // namespace pinnace::cel
