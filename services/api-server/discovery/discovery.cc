#include "services/api-server/discovery/discovery.h"

#include <malloc.h>

#include <array>
#include <initializer_list>
#include <set>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <openssl/sha.h>

#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "services/api-server/discovery/gnostic.h"
#include "services/api-server/discovery/listings.h"
#include "services/api-server/discovery/openapi.h"
#include "services/api-server/https/failure.h"

namespace pinnace::api_server {
namespace {

constexpr char kJsonType[] = "application/json";
constexpr char kYamlType[] = "application/yaml";
constexpr char kAggregatedType[] =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
constexpr char kGnosticType[] = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";
// Clients ask for this older spelling of kGnosticType, yet cannot parse it in a reply.
constexpr char kOldGnosticType[] = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";

constexpr char kRevalidateAlways[] = "no-cache, private";
constexpr char kCacheForever[] = "public, max-age=31536000, immutable";

// Returns the parts of a media type that choose a representation: the type, and its parameters but
// for quality and charset.
std::set<absl::string_view> MediaTypeParts(absl::string_view type) {
  std::set<absl::string_view> parts;
  for (absl::string_view part : absl::StrSplit(type, ';')) {
    part = absl::StripAsciiWhitespace(part);
    if (!absl::StartsWith(part, "q=") && !absl::StartsWith(part, "charset=")) parts.insert(part);
  }
  return parts;
}

// Returns the one of `offers` that the Accept header names first. A wildcard takes the first offer.
absl::StatusOr<absl::string_view> ChooseType(const HttpRequest& request,
                                             std::initializer_list<absl::string_view> offers) {
  const absl::string_view accept = FindField(request.headers, "accept").value_or("");
  if (accept.empty()) return *offers.begin();
  for (absl::string_view wanted : absl::StrSplit(accept, ',')) {
    const std::set<absl::string_view> parts = MediaTypeParts(wanted);
    if (parts.contains("*/*") || parts.contains("application/*")) return *offers.begin();
    for (absl::string_view offer : offers) {
      if (parts == MediaTypeParts(offer)) return offer;
    }
  }
  return HttpError(406, absl::StrCat("only the following media types are accepted: ",
                                     absl::StrJoin(offers, ", ")));
}

std::string DigestOf(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

// Returns a response whose ETag is `hash`. It is a 304 with no text if the client has that version
// already.
HttpResponse ResponseWithETag(const HttpRequest& request, const char* type, const std::string& text,
                              const std::string& hash,
                              const char* cache_control = kRevalidateAlways) {
  const std::string etag = absl::StrCat("\"", hash, "\"");
  const bool client_has_it =
      absl::StrContains(FindField(request.headers, "if-none-match").value_or(""), etag);
  return {.code = client_has_it ? 304 : 200,
          .content_type = type,
          .headers = {{"ETag", etag}, {"Vary", "Accept"}, {"Cache-Control", cache_control}},
          .body = client_has_it ? "" : text};
}

HttpResponse ResponseInJsonOrYaml(const HttpRequest& request, const Json& document) {
  const absl::StatusOr<absl::string_view> type = ChooseType(request, {kJsonType, kYamlType});
  if (!type.ok()) return ErrorResponse(type.status());
  return {.content_type = std::string(*type),
          .body = *type == kYamlType ? WriteYaml(document) : WriteJson(document) + "\n"};
}

bool PrefersAggregated(const HttpRequest& request) {
  const absl::StatusOr<absl::string_view> type =
      ChooseType(request, {kJsonType, kYamlType, kAggregatedType});
  return type.ok() && *type == kAggregatedType;
}

HttpResponse ServeAggregated(const HttpRequest& request, absl::Span<const ApiGroup> groups) {
  const std::string text = WriteJson(ListAggregated(groups));
  return ResponseWithETag(request, kAggregatedType, text, DigestOf(text));
}

// Serves /api.
HttpResponse ServeCoreGroup(const HttpRequest& request, const ApiGroup& core_group) {
  if (PrefersAggregated(request)) return ServeAggregated(request, {&core_group, 1});
  const absl::string_view host = FindField(request.headers, "host").value_or("");
  return ResponseInJsonOrYaml(request, ListCoreVersions(core_group, absl::CHexEscape(host)));
}

// Serves /apis.
HttpResponse ServeNamedGroups(const HttpRequest& request, absl::Span<const ApiGroup> groups) {
  if (PrefersAggregated(request)) return ServeAggregated(request, groups);
  return ResponseInJsonOrYaml(request, ListGroups(groups));
}

std::string OpenApiV3Url(const ApiGroupVersion& group_version, absl::string_view hash) {
  return absl::StrCat("/openapi/v3/", group_version.Path(), "?hash=", hash);
}

}  // namespace

std::optional<HttpResponse> Discovery::Serve(const HttpRequest& request) {
  // Nearly every request is for objects, and is ruled out by the length of its path.
  const std::vector<std::string>& segments = request.path;
  if (segments.size() > 2 && segments[0] == "api") return std::nullopt;
  if (segments.size() > 3 && segments[0] == "apis") return std::nullopt;

  std::optional<HttpResponse> response = ServeDocument(request, absl::StrJoin(segments, "/"));
  if (response && request.method != "GET") {
    return ErrorResponse(
        HttpError(405, "the server does not allow this method on the requested resource"));
  }
  return response;
}

std::optional<HttpResponse> Discovery::ServeDocument(const HttpRequest& request,
                                                     const std::string& path) {
  if (path.empty()) return HttpResponse{.body = WriteJson(ListPaths(Groups())) + "\n"};
  if (path == "version") return HttpResponse{.body = WriteJson(DescribeVersion()) + "\n"};
  if (path == "api") return ServeCoreGroup(request, Groups().front());
  if (path == "apis") return ServeNamedGroups(request, Groups().subspan(1));
  if (path == "openapi/v2") return ServeOpenApiV2(request);
  if (path == "openapi/v3") return ServeOpenApiV3Index(request);
  for (const ApiGroup& group : Groups()) {
    if (!group.name.empty() && path == absl::StrCat("apis/", group.name)) {
      return ResponseInJsonOrYaml(request, DescribeGroup(group));
    }
    for (const ApiGroupVersion& group_version : group.versions) {
      if (path == group_version.Path()) {
        return ResponseInJsonOrYaml(request, ListResources(group_version));
      }
      if (path == absl::StrCat("openapi/v3/", group_version.Path())) {
        return ServeOpenApiV3(request, group_version);
      }
    }
  }
  return std::nullopt;
}

absl::Span<const ApiGroup> Discovery::Groups() {
  if (groups_.empty()) groups_ = ApiGroupsOf(catalog_);
  return groups_;
}

const Discovery::CachedDocument& Discovery::FindOrBuild(const std::string& key,
                                                        absl::FunctionRef<std::string()> build) {
  CachedDocument& document = documents_[key];
  if (document.text.empty()) {
    document.text = build();
    document.text.shrink_to_fit();
    document.hash = DigestOf(document.text);
    // The JSON tree that `build` has just freed was many times the size of its text.
    malloc_trim(0);
  }
  return document;
}

const Discovery::CachedDocument& Discovery::OpenApiV3Document(
    const ApiGroupVersion& group_version) {
  return FindOrBuild(group_version.Path(),
                     [&] { return WriteJson(DescribeInOpenApiV3(group_version)); });
}

HttpResponse Discovery::ServeOpenApiV2(const HttpRequest& request) {
  const absl::StatusOr<absl::string_view> chosen =
      ChooseType(request, {kJsonType, kGnosticType, kOldGnosticType});
  if (!chosen.ok()) return ErrorResponse(chosen.status());
  const bool as_json = *chosen == kJsonType;
  const char* type = as_json ? kJsonType : kGnosticType;
  const CachedDocument& document = FindOrBuild(type, [this, as_json] {
    const Json tree = DescribeInOpenApiV2(Groups());
    return as_json ? WriteJson(tree) : EncodeAsGnostic(tree);
  });
  return ResponseWithETag(request, type, document.text, document.hash);
}

HttpResponse Discovery::ServeOpenApiV3Index(const HttpRequest& request) {
  boost::json::object paths;
  for (const ApiGroup& group : Groups()) {
    for (const ApiGroupVersion& group_version : group.versions) {
      const std::string url = OpenApiV3Url(group_version, OpenApiV3Document(group_version).hash);
      paths[group_version.Path()].emplace_object()["serverRelativeURL"] = url;
    }
  }
  return ResponseInJsonOrYaml(request, boost::json::object{{"paths", paths}});
}

HttpResponse Discovery::ServeOpenApiV3(const HttpRequest& request,
                                       const ApiGroupVersion& group_version) {
  if (const auto type = ChooseType(request, {kJsonType}); !type.ok()) {
    return ErrorResponse(type.status());
  }
  const CachedDocument& document = OpenApiV3Document(group_version);
  const absl::string_view wanted_hash = FindField(request.query, "hash").value_or("");
  if (wanted_hash.empty()) {
    return ResponseWithETag(request, kJsonType, document.text, document.hash);
  }
  // A URL with the right hash always has the same text, so a client may cache it for ever.
  if (wanted_hash == document.hash) {
    return ResponseWithETag(request, kJsonType, document.text, document.hash, kCacheForever);
  }
  return {.code = 301,
          .headers = {{"Location", OpenApiV3Url(group_version, document.hash)},
                      {"Cache-Control", kRevalidateAlways}}};
}

}  // namespace pinnace::api_server
