#include "services/api-server/rest/format.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"

namespace pinnace::api_server::rest {
namespace {

// How much a caller wants a media range. The greater preference wins.
struct Preference {
  double quality = 0;
  bool is_specific = false;  // At equal quality, a type that is spelled out beats a wildcard.

  auto operator<=>(const Preference&) const = default;
};

// One clause of an Accept or Content-Type header.
struct MediaRange {
  explicit MediaRange(absl::string_view text) {
    const std::vector<absl::string_view> parts = absl::StrSplit(text, ';');
    if (!parts.empty()) type = absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts[0]));
    for (size_t i = 1; i < parts.size(); ++i) {
      const std::pair<absl::string_view, absl::string_view> pair = absl::StrSplit(parts[i], '=');
      parameters[absl::StripAsciiWhitespace(pair.first)] = absl::StripAsciiWhitespace(pair.second);
    }
  }

  absl::string_view Parameter(absl::string_view name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? absl::string_view() : found->second;
  }

  Preference GetPreference() const {
    double quality = 0;
    if (!absl::SimpleAtod(Parameter("q"), &quality)) quality = 1;
    return {quality, !absl::EndsWith(type, "*")};
  }

  std::string type;
  std::map<absl::string_view, absl::string_view> parameters;
};

// Returns the format that `range` names, or nothing if it cannot be served for `shape`.
std::optional<Format> FormatFor(const MediaRange& range, ReplyShape shape) {
  Format format;
  if (range.type == "application/yaml" && shape != ReplyShape::kWatch) {
    format.syntax = Format::Syntax::kYaml;
  } else if (range.type != "application/json" && range.type != "application/*" &&
             range.type != "*/*") {
    return std::nullopt;
  }
  const absl::string_view as = range.Parameter("as");
  if (as.empty()) return format;

  const absl::string_view version = range.Parameter("v");
  if (range.Parameter("g") != "meta.k8s.io" || (version != "v1" && version != "v1beta1")) {
    return std::nullopt;
  }
  if (version == "v1beta1") format.meta_api_version = "meta.k8s.io/v1beta1";
  const absl::string_view metadata_kind =
      shape == ReplyShape::kList ? "PartialObjectMetadataList" : "PartialObjectMetadata";
  if (as != "Table" && as != metadata_kind) return std::nullopt;
  format.view = as == "Table" ? Format::View::kTable : Format::View::kMetadata;
  return format;
}

std::optional<Format> BestFormat(absl::string_view accept, ReplyShape shape) {
  if (accept.empty()) return Format();
  std::optional<Format> best;
  Preference best_preference;
  for (const absl::string_view clause : absl::StrSplit(accept, ',')) {
    const MediaRange range(clause);
    if (best && range.GetPreference() <= best_preference) continue;
    if (const std::optional<Format> format = FormatFor(range, shape)) {
      best = format;
      best_preference = range.GetPreference();
    }
  }
  return best;
}

// Whether to indent JSON. Unless ?pretty says, that is done for curl, Wget and browsers, with which
// people read replies themselves.
bool WantsPretty(const HttpRequest& request) {
  const absl::string_view option = FindField(request.query, "pretty").value_or("");
  if (!option.empty()) {
    bool pretty = false;
    return absl::SimpleAtob(option, &pretty) && pretty;
  }
  const absl::string_view agent = FindField(request.headers, "user-agent").value_or("");
  return absl::StartsWith(agent, "curl") || absl::StartsWith(agent, "Wget") ||
         absl::StartsWith(agent, "Mozilla/5.0");
}

}  // namespace

absl::StatusOr<Format> NegotiateFormat(const HttpRequest& request, ReplyShape shape) {
  std::optional<Format> format =
      BestFormat(FindField(request.headers, "accept").value_or(""), shape);
  if (!format) {
    return ApiError(absl::StatusCode::kInvalidArgument,
                    absl::StrCat("only the following media types are accepted: application/json",
                                 shape == ReplyShape::kWatch ? "" : ", application/yaml"),
                    {"NotAcceptable", 406});
  }
  if (format->syntax == Format::Syntax::kJson && shape != ReplyShape::kWatch &&
      WantsPretty(request)) {
    format->syntax = Format::Syntax::kPrettyJson;
  }
  if (format->view != Format::View::kTable) return *format;

  const absl::string_view include = FindField(request.query, "includeObject").value_or("");
  if (include == "Object") {
    format->include_object = Format::IncludeObject::kObject;
  } else if (include == "None") {
    format->include_object = Format::IncludeObject::kNone;
  } else if (!include.empty() && include != "Metadata") {
    return BadRequestError(absl::StrCat("includeObject must be Metadata, Object or None, not ",
                                        QuotedExcerpt(include)));
  }
  return *format;
}

std::string MediaTypeOf(const HttpRequest& request) {
  return MediaRange(FindField(request.headers, "content-type").value_or("")).type;
}

}  // namespace pinnace::api_server::rest
