#include "libs/kinds/apiextensions/webhook_client_config.h"

#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/checks/checks.h"
#include "libs/kinds/apiextensions/url_parts.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

void ValidateWebhookUrl(const std::string& text, const FieldPath& path, FieldErrors& errors) {
  const std::optional<UrlParts> url = UrlParts::Split(text);
  if (!url) {
    errors.Required(path, "must be a valid URL, of the form https://host[/path]");
    return;
  }
  if (!absl::EqualsIgnoreCase(url->scheme, "https")) {
    errors.Invalid(path, url->scheme, "'https' is the only allowed URL scheme");
  }
  if (url->host.empty()) errors.Invalid(path, url->host, "host must be specified");
  if (url->has_user) errors.Invalid(path, "user information is not permitted in the URL");
  if (!url->fragment.empty()) {
    errors.Invalid(path, url->fragment, "fragments are not permitted in the URL");
  }
  if (!url->query.empty()) {
    errors.Invalid(path, url->query, "query parameters are not permitted in the URL");
  }
}

void ValidateWebhookPath(absl::string_view text, const FieldPath& path, FieldErrors& errors) {
  if (text.empty() || text == "/") return;
  absl::string_view segments = text;
  if (!absl::ConsumePrefix(&segments, "/")) errors.Invalid(path, text, "must start with a '/'");
  int index = 0;
  for (const absl::string_view segment : absl::StrSplit(absl::StripSuffix(segments, "/"), '/')) {
    if (errors.full()) return;
    const absl::string_view problem =
        segment.empty() ? "may not be empty" : CheckDnsSubdomain(segment);
    if (!problem.empty()) {
      errors.Invalid(path, text, absl::StrCat("segment[", index, "] ", problem));
    }
    ++index;
  }
}

void ValidateWebhookService(const apiextensions::v1::ServiceReference& service,
                            const FieldPath& path, FieldErrors& errors) {
  ValidatePresent(service.name(), path.Child("name"), errors);
  ValidatePresent(service.namespace_(), path.Child("namespace"), errors);
  ValidatePortNumber(service.port(), path.Child("port"), errors);
  ValidateWebhookPath(service.path(), path.Child("path"), errors);
}

// Whether `der` is one sequence whose length takes one to three further bytes, as that of every
// certificate does.
bool IsDerSequence(absl::string_view der) {
  constexpr char kSequenceTag = 0x30;
  constexpr uint8_t kLongForm = 0x80;
  if (der.size() < 5 || der[0] != kSequenceTag) return false;
  const size_t length_bytes = static_cast<uint8_t>(der[1]) ^ kLongForm;
  if (length_bytes < 1 || length_bytes > 3) return false;
  size_t length = 0;
  for (const char byte : der.substr(2, length_bytes)) {
    length = length << 8 | static_cast<uint8_t>(byte);
  }
  return der.size() == 2 + length_bytes + length;
}

}  // namespace

void ValidateWebhookClientConfig(const apiextensions::v1::WebhookClientConfig& config,
                                 const FieldPath& path, FieldErrors& errors) {
  if (config.has_url() == config.has_service()) {
    errors.Required(path, "exactly one of url or service is required");
  } else if (config.has_url()) {
    ValidateWebhookUrl(config.url(), path.Child("url"), errors);
  } else {
    ValidateWebhookService(config.service(), path.Child("service"), errors);
  }
}

bool IsReadableCaBundle(absl::string_view bundle) {
  if (bundle.empty()) return true;
  for (const absl::string_view block : absl::StrSplit(bundle, "-----BEGIN CERTIFICATE-----")) {
    const size_t end = block.find("-----END CERTIFICATE-----");
    if (block.data() == bundle.data() || end == absl::string_view::npos) continue;
    std::string der;
    if (absl::Base64Unescape(block.substr(0, end), &der) && IsDerSequence(der)) return true;
  }
  return false;
}

}  // namespace pinnace
