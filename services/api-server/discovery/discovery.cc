#include "services/api-server/discovery/discovery.h"

#include <malloc.h>

#include <initializer_list>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/types/span.h>

#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "services/api-server/discovery/api_groups.h"
#include "services/api-server/discovery/fingerprint.h"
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

std::string OpenApiV3Url(const ApiGroupVersion& group_version, absl::string_view fingerprint) {
  return absl::StrCat("/openapi/v3/", group_version.Path(), "?hash=", fingerprint);
}

Json OpenApiV3Index(absl::Span<const ApiGroup> groups) {
  boost::json::object paths;
  for (const ApiGroup& group : groups) {
    for (const ApiGroupVersion& group_version : group.versions) {
      const std::string url = OpenApiV3Url(group_version, FingerprintOf(group_version));
      paths[group_version.Path()].emplace_object()["serverRelativeURL"] = url;
    }
  }
  return boost::json::object{{"paths", std::move(paths)}};
}

// One request for a document.
class DocumentRequest {
 public:
  DocumentRequest(const Catalog& catalog, const HttpRequest& request, DocumentCache& documents)
      : catalog_(catalog), request_(request), documents_(documents) {}

  std::optional<HttpResponse> Serve() {
    const std::string path = absl::StrJoin(request_.path, "/");
    if (path.empty()) return HttpResponse{.body = WriteJson(ListPaths(AllGroups())) + "\n"};
    if (path == "version") return HttpResponse{.body = WriteJson(DescribeVersion()) + "\n"};
    if (path == "api") return ServeCoreGroup();
    if (path == "apis") return ServeNamedGroups();
    if (path == "openapi/v2") return ServeOpenApiV2();
    if (path == "openapi/v3") return ResponseInJsonOrYaml(request_, OpenApiV3Index(AllGroups()));
    return ServeInGroup(path);
  }

 private:
  std::vector<ApiGroup> AllGroups() const { return ApiGroupsOf(catalog_); }

  // Serves the paths that are about one group.
  std::optional<HttpResponse> ServeInGroup(absl::string_view path) {
    const bool is_openapi = absl::ConsumePrefix(&path, "openapi/v3/");
    const std::vector<absl::string_view> segments = absl::StrSplit(path, '/');
    if (segments.size() < 2 || (segments[0] != "api" && segments[0] != "apis")) return std::nullopt;
    const bool is_core = segments[0] == "api";
    const std::optional<ApiGroup> group = FindApiGroup(catalog_, is_core ? "" : segments[1]);
    if (!group) return std::nullopt;

    if (!is_openapi && !group->name.empty() && segments.size() == 2) {
      return ResponseInJsonOrYaml(request_, DescribeGroup(*group));
    }
    for (const ApiGroupVersion& group_version : group->versions) {
      if (path != group_version.Path()) continue;
      if (is_openapi) return ServeOpenApiV3(group_version);
      return ResponseInJsonOrYaml(request_, ListResources(group_version));
    }
    return std::nullopt;
  }

  HttpResponse ServeCoreGroup() {
    const ApiGroup core_group = FindApiGroup(catalog_, "").value_or(ApiGroup());
    if (PrefersAggregated(request_)) return ServeAggregated({&core_group, 1});
    const absl::string_view host = FindField(request_.headers, "host").value_or("");
    return ResponseInJsonOrYaml(request_, ListCoreVersions(core_group, absl::CHexEscape(host)));
  }

  HttpResponse ServeNamedGroups() {
    const std::vector<ApiGroup> groups = AllGroups();
    const absl::Span<const ApiGroup> named_groups = absl::MakeConstSpan(groups).subspan(1);
    if (PrefersAggregated(request_)) return ServeAggregated(named_groups);
    return ResponseInJsonOrYaml(request_, ListGroups(named_groups));
  }

  HttpResponse ServeAggregated(absl::Span<const ApiGroup> groups) {
    return ServeKept(kAggregatedType, FingerprintOf(groups), kRevalidateAlways,
                     [groups] { return WriteJson(ListAggregated(groups)); });
  }

  HttpResponse ServeOpenApiV2() {
    const absl::StatusOr<absl::string_view> chosen =
        ChooseType(request_, {kJsonType, kGnosticType, kOldGnosticType});
    if (!chosen.ok()) return ErrorResponse(chosen.status());
    const std::vector<ApiGroup> groups = AllGroups();
    if (*chosen == kJsonType) {
      return ServeKept(kJsonType, FingerprintOf(groups), kRevalidateAlways,
                       [&] { return ReturningScratchMemory(OpenApiV2Json(groups)); });
    }
    // Each representation has an ETag of its own.
    return ServeKept(kGnosticType, FingerprintOf(groups) + "-protobuf", kRevalidateAlways,
                     [&] { return ReturningScratchMemory(OpenApiV2Protobuf(groups)); });
  }

  HttpResponse ServeOpenApiV3(const ApiGroupVersion& group_version) {
    if (const auto type = ChooseType(request_, {kJsonType}); !type.ok()) {
      return ErrorResponse(type.status());
    }
    const std::string fingerprint = FingerprintOf(group_version);
    const absl::string_view wanted = FindField(request_.query, "hash").value_or("");
    if (!wanted.empty() && wanted != fingerprint) {
      return {.code = 301,
              .headers = {{"Location", OpenApiV3Url(group_version, fingerprint)},
                          {"Cache-Control", kRevalidateAlways}}};
    }
    // A URL with the right hash always has the same text, so a client may cache it for ever.
    return ServeKept(kJsonType, fingerprint, wanted.empty() ? kRevalidateAlways : kCacheForever,
                     [&] { return ReturningScratchMemory(OpenApiV3Json(group_version)); });
  }

  // Serves a document whose ETag is `fingerprint`. If the client has that version already, the
  // response is a 304 and nothing is built.
  HttpResponse ServeKept(const char* type, const std::string& fingerprint,
                         const char* cache_control, absl::FunctionRef<std::string()> build) {
    const std::string etag = absl::StrCat("\"", fingerprint, "\"");
    HttpResponse response = {
        .content_type = type,
        .headers = {{"ETag", etag}, {"Vary", "Accept"}, {"Cache-Control", cache_control}}};
    if (absl::StrContains(FindField(request_.headers, "if-none-match").value_or(""), etag)) {
      response.code = 304;
      return response;
    }
    const std::string key = absl::StrCat(absl::StrJoin(request_.path, "/"), " ", type);
    response.body = documents_.FindOrBuild(key, fingerprint, build);
    return response;
  }

  // Returns `text`, after giving back to the system the memory of the JSON trees that it was made
  // from, which were many times its size.
  static std::string ReturningScratchMemory(std::string text) {
    malloc_trim(0);
    return text;
  }

  const Catalog& catalog_;
  const HttpRequest& request_;
  DocumentCache& documents_;
};

}  // namespace

std::optional<HttpResponse> Discovery::Serve(const Catalog& catalog, const HttpRequest& request) {
  // Nearly every request is for objects, and is ruled out by the length of its path.
  const std::vector<std::string>& segments = request.path;
  if (segments.size() > 2 && segments[0] == "api") return std::nullopt;
  if (segments.size() > 3 && segments[0] == "apis") return std::nullopt;

  std::optional<HttpResponse> response = DocumentRequest(catalog, request, documents_).Serve();
  if (response && request.method != "GET") {
    return ErrorResponse(
        HttpError(405, "the server does not allow this method on the requested resource"));
  }
  return response;
}

}  // namespace pinnace::api_server
