#include "libs/http/url.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

namespace pinnace::http {
namespace {

TEST(UrlTest, SplitsOrRefuses) {
  const struct {
    std::string text;
    std::string want;
  } cases[] = {
      {"https://example.com", "example.com:443 example.com /"},
      {"https://example.com?timeout=30s", "example.com:443 example.com /?timeout=30s"},
      {"HTTPS://example.com:8443/a%20b?c=d#e", "example.com:8443 example.com:8443 /a%20b?c=d"},
      {"https://[::1]:9/convert", "[::1]:9 [::1]:9 /convert"},
      {"https://user@10.0.0.1/", "10.0.0.1:443 10.0.0.1 /"},
      {"http://example.com", "the URL's scheme must be https"},
      {"https:///path", "the URL has no valid host"},
      {"https://a%00b/", "the URL has no valid host"},
      {"https://example.com:70000", "the URL's port must be between 1 and 65535"},
      {"https://example.com/a\r\nHost: other", "the URL is not valid"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    const absl::StatusOr<Url> url = Url::Parse(c.text);
    EXPECT_EQ(url.ok()
                  ? absl::StrCat(url->address.ToString(), " ", url->authority, " ", url->target)
                  : std::string(url.status().message()),
              c.want);
  }
}

}  // namespace
}  // namespace pinnace::http
