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
#include "services/api-server/discovery/catalog.h"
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
// Clients ask for this spelling, yet cannot parse it in a reply.
constexpr char kOldGnosticType[] = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";

// The type and the parameters that choose a representation.
std::set<absl::string_view> MediaTypeParts(absl::string_view type) {
  std::set<absl::string_view> parts;
  for (absl::string_view part : absl::StrSplit(type, ';')) {
    part = absl::StripAsciiWhitespace(part);
    if (!absl::StartsWith(part, "q=") && !absl::StartsWith(part, "charset=")) parts.insert(part);
  }
  return parts;
}

// The offer that the request names first; a wildcard takes the first offer.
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

// Leaves out the text if the client has it already.
HttpResponse Tagged(const HttpRequest& request, const char* type, const std::string& text,
                    const std::string& hash, const char* caching = "no-cache, private") {
  const std::string tag = absl::StrCat("\"", hash, "\"");
  const bool known =
      absl::StrContains(FindField(request.headers, "if-none-match").value_or(""), tag);
  return {.code = known ? 304 : 200,
          .content_type = type,
          .headers = {{"ETag", tag}, {"Vary", "Accept"}, {"Cache-Control", caching}},
          .body = known ? "" : text};
}

HttpResponse Present(const HttpRequest& request, const Json& document) {
  const absl::StatusOr<absl::string_view> type = ChooseType(request, {kJsonType, kYamlType});
  if (!type.ok()) return ErrorResponse(type.status());
  return {.content_type = std::string(*type),
          .body = *type == kYamlType ? WriteYaml(document) : WriteJson(document) + "\n"};
}

// /api or /apis, in the form that the client prefers.
HttpResponse ServeRoot(const HttpRequest& request, bool core) {
  if (ChooseType(request, {kJsonType, kYamlType, kAggregatedType}).value_or("") ==
      kAggregatedType) {
    const std::string text =
        WriteJson(ListAggregated(core ? ApiGroups().first(1) : ApiGroups().subspan(1)));
    return Tagged(request, kAggregatedType, text, DigestOf(text));
  }
  const absl::string_view host = FindField(request.headers, "host").value_or("");
  return Present(request, core ? ListCoreVersions(absl::CHexEscape(host)) : ListGroups());
}

}  // namespace

std::optional<HttpResponse> Discovery::Serve(const HttpRequest& request) {
  // Nearly every request is for an object, and leaves here.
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
  if (path.empty()) return HttpResponse{.body = WriteJson(ListPaths()) + "\n"};
  if (path == "version") return HttpResponse{.body = WriteJson(DescribeVersion()) + "\n"};
  if (path == "api" || path == "apis") return ServeRoot(request, path == "api");
  if (path == "openapi/v2") return ServeOpenApiV2(request);
  if (path == "openapi/v3") return ServeOpenApiV3Index(request);
  for (const ApiGroup& group : ApiGroups()) {
    if (path == group.Path()) return Present(request, ListResources(group));
    if (path == absl::StrCat("openapi/v3/", group.Path())) return ServeOpenApiV3(request, group);
    if (!group.name.empty() && path == absl::StrCat("apis/", group.name)) {
      return Present(request, DescribeGroup(group));
    }
  }
  return std::nullopt;
}

const Discovery::Text& Discovery::Remember(const std::string& key,
                                           absl::FunctionRef<std::string()> build) {
  Text& text = texts_[key];
  if (text.bytes.empty()) {
    text.bytes = build();
    text.bytes.shrink_to_fit();
    text.hash = DigestOf(text.bytes);
    malloc_trim(0);  // The tree was many times the size of its text.
  }
  return text;
}

const Discovery::Text& Discovery::OpenApiV3(const ApiGroup& group) {
  return Remember(group.Path(), [&] { return WriteJson(DescribeInOpenApiV3(group)); });
}

HttpResponse Discovery::ServeOpenApiV2(const HttpRequest& request) {
  const absl::StatusOr<absl::string_view> chosen =
      ChooseType(request, {kJsonType, kGnosticType, kOldGnosticType});
  if (!chosen.ok()) return ErrorResponse(chosen.status());
  const bool as_json = *chosen == kJsonType;
  const char* type = as_json ? kJsonType : kGnosticType;
  const Text& text = Remember(type, [as_json] {
    const Json document = DescribeInOpenApiV2();
    return as_json ? WriteJson(document) : EncodeAsGnostic(document);
  });
  return Tagged(request, type, text.bytes, text.hash);
}

HttpResponse Discovery::ServeOpenApiV3Index(const HttpRequest& request) {
  boost::json::object paths;
  for (const ApiGroup& group : ApiGroups()) {
    paths[group.Path()].emplace_object()["serverRelativeURL"] =
        absl::StrCat("/openapi/v3/", group.Path(), "?hash=", OpenApiV3(group).hash);
  }
  return Present(request, boost::json::object{{"paths", paths}});
}

// An address with the right hash always gives the same text, so a client may keep it for good.
HttpResponse Discovery::ServeOpenApiV3(const HttpRequest& request, const ApiGroup& group) {
  if (const auto type = ChooseType(request, {kJsonType}); !type.ok()) {
    return ErrorResponse(type.status());
  }
  const Text& text = OpenApiV3(group);
  const absl::string_view hash = FindField(request.query, "hash").value_or("");
  if (hash.empty()) return Tagged(request, kJsonType, text.bytes, text.hash);
  if (hash == text.hash) {
    return Tagged(request, kJsonType, text.bytes, text.hash, "public, max-age=31536000, immutable");
  }
  return {.code = 301,
          .headers = {{"Location", absl::StrCat("/openapi/v3/", group.Path(), "?hash=", text.hash)},
                      {"Cache-Control", "no-cache, private"}}};
}

}  // namespace pinnace::api_server
