#include "services/api-server/grpc/requested_kind.h"

#include <cstddef>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/text/json.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace::api_server {
namespace {

// Returns "v1" for "example.com/v1".
std::string VersionPartOf(absl::string_view api_version) {
  const size_t slash = api_version.find('/');
  if (slash == absl::string_view::npos) return std::string(api_version);
  return std::string(api_version.substr(slash + 1));
}

std::string KindsToChooseFrom(const Catalog& catalog) {
  const std::string built_in =
      absl::StrJoin(catalog.built_in_kinds(), ", ",
                    [](std::string* out, const Kind* kind) { absl::StrAppend(out, kind->name); });
  return absl::StrCat("use one of ", built_in, ", or a kind that a definition adds");
}

std::string ServedVersionsOf(const CustomKind& custom) {
  std::vector<std::string> versions;
  for (const KindVersion& version : custom.versions) {
    if (version.served) versions.push_back(version.version);
  }
  if (versions.empty()) return "its definition serves no version";
  return absl::StrCat("its definition serves ", absl::StrJoin(versions, ", "));
}

// Says what to do about a spelling such as "widgets.example.com" that the catalog lacks.
std::string AdviceOnQualifiedKind(const Catalog& catalog, absl::string_view spelling) {
  const std::vector<absl::string_view> parts = absl::StrSplit(spelling, absl::MaxSplits('.', 2));
  if (parts.size() == 3) {
    const KindVersion* other = catalog.FindVersionBySpelling(absl::StrCat(parts[0], ".", parts[2]));
    if (other != nullptr && other->custom != nullptr) return ServedVersionsOf(*other->custom);
  }
  return "check the name, or create its CustomResourceDefinition first";
}

absl::Status UnknownSpellingError(const Catalog& catalog, absl::string_view spelling) {
  if (spelling.empty()) return BadRequestError("kind: required; " + KindsToChooseFrom(catalog));
  if (spelling == kAllOtherKinds) return BadRequestError(R"(kind: only Watch takes "*")");
  const std::string complaint = absl::StrCat("kind: there is no ", QuotedExcerpt(spelling), "; ");
  if (absl::StrContains(spelling, '.')) {
    return absl::NotFoundError(complaint + AdviceOnQualifiedKind(catalog, spelling));
  }
  return BadRequestError(complaint + KindsToChooseFrom(catalog));
}

// Whether `spelling`, which means `served`, has the form "widgets.v1.example.com".
bool NamesVersion(absl::string_view spelling, const KindVersion& served) {
  return absl::EndsWithIgnoreCase(spelling,
                                  absl::StrCat(".", served.version, ".", served.kind.group));
}

}  // namespace

absl::StatusOr<RequestedKind> FindRequestedKind(const Catalog& catalog,
                                                absl::string_view spelling) {
  const KindVersion* served = catalog.FindVersionBySpelling(spelling);
  if (served == nullptr) return UnknownSpellingError(catalog, spelling);
  RequestedKind requested{.kind = &served->kind};
  if (served->kind.custom() && NamesVersion(spelling, *served)) requested.version = served->version;
  return requested;
}

absl::StatusOr<RequestedKind> FindKindOfRequestedObject(const Catalog& catalog,
                                                        absl::string_view custom_object) {
  const absl::string_view api_version =
      wire::Bytes(custom_object, {v1::CustomObject::kApiVersionFieldNumber});
  const absl::string_view name = wire::Bytes(custom_object, {v1::CustomObject::kKindFieldNumber});
  if (catalog.built_in_kinds().FindByName(api_version, name) != nullptr) {
    return BadRequestError(absl::StrCat("object.custom: ", name,
                                        " is built in; use its own field of the object, or json"));
  }
  const absl::string_view group = GroupOf(api_version);
  const std::string version = VersionPartOf(api_version);
  if (group.empty() || version.empty() || name.empty()) {
    return BadRequestError(
        R"(object.custom: set api_version and kind, such as "example.com/v1" and "Widget")");
  }

  const std::string complaint = absl::StrCat("object.custom: there is no ", QuotedExcerpt(name),
                                             " in ", QuotedExcerpt(api_version), "; ");
  for (const SharedCustomKind& custom : catalog.custom_kinds()) {
    if (custom->kind.name != name || custom->kind.group != group) continue;
    // The registry judges the version, since a component may write in one that is not served.
    return RequestedKind{.kind = &custom->kind, .version = version};
  }
  return absl::NotFoundError(complaint +
                             "check the names, or create its CustomResourceDefinition first");
}

std::string VersionStatedIn(absl::string_view body, const Kind& kind) {
  const Json object = ParseJson(body).value_or(Json());
  const absl::string_view api_version = StringMember(object, "apiVersion");
  return GroupOf(api_version) == kind.group ? VersionPartOf(api_version) : "";
}

}  // namespace pinnace::api_server
