#pragma once

#include <optional>

#include <absl/strings/string_view.h>

namespace pinnace {

// The parts of a URL that validation looks at, as views into its text.
//
//   UrlParts::Split("https://hooks.example.com:8443/convert")->host  // "hooks.example.com:8443"
struct UrlParts {
  // Returns nothing if `text` has a control character, a bad escape, or a malformed host or port.
  // A relative URL has neither a scheme nor a host.
  static std::optional<UrlParts> Split(absl::string_view text);

  absl::string_view scheme;
  bool has_user = false;
  absl::string_view host;  // With the port.
  absl::string_view query;
  absl::string_view fragment;
};

}  // namespace pinnace
