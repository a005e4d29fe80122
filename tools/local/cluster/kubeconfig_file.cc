#include "tools/local/cluster/kubeconfig_file.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/base/text.h"
#include "libs/text/yaml.h"

namespace pinnace::local {
namespace {

namespace json = boost::json;

constexpr char kCaDataKey[] = "certificate-authority-data";
constexpr char kOriginExtension[] = "pinnace.dev/origin";

// Returns the body of the entry with that name, or null. All lists of a kubeconfig have one shape,
// shown here for the type "cluster":
//
//   clusters: [{name: NAME, cluster: BODY}]
const Json* FindEntry(const Json& holder, const std::string& type, const std::string& name) {
  static const Json kNoBody;
  const Json* list = FindMember(holder, type + "s");
  if (list == nullptr || !list->is_array()) return nullptr;
  for (const Json& entry : list->get_array()) {
    if (StringMember(entry, "name") != name) continue;
    const Json* body = FindMember(entry, type);
    return body != nullptr ? body : &kNoBody;
  }
  return nullptr;
}

// Returns the body of the entry with that name, and first adds the entry if need be.
Json& EntryToEdit(Json& holder, const std::string& type, const std::string& name) {
  Json& list = holder.get_object()[type + "s"];
  json::array& entries = list.is_array() ? list.get_array() : list.emplace_array();
  auto entry = std::ranges::find(entries, absl::string_view(name), [](const Json& candidate) {
    return StringMember(candidate, "name");
  });
  if (entry == entries.end()) entry = entries.insert(entry, json::object{{"name", name}});
  Json& body = entry->get_object()[type];
  if (!body.is_object()) body.emplace_object();
  return body;
}

// Returns `config` with a cluster, a user and a context named `name`, which use `access`.
Json WithAccess(Json config, const HttpsAccess& access, const std::string& name) {
  json::object& cluster = EntryToEdit(config, "cluster", name).get_object();
  cluster["server"] = access.server;
  cluster[kCaDataKey] = access.ca_data;
  EntryToEdit(config, "user", name).get_object()["token"] = access.token;
  json::object& context = EntryToEdit(config, "context", name).get_object();
  context["cluster"] = name;
  context["user"] = name;
  config.get_object().emplace("apiVersion", "v1");
  config.get_object().emplace("kind", "Config");
  return config;
}

// Returns the type of an entry that has the name `merge.name` but belongs to another cluster, or
// null.
const char* FindConflictingEntry(const Json& config, const KubeconfigMerge& merge) {
  const Json* cluster = FindEntry(config, "cluster", merge.name);
  if (cluster != nullptr && StringMember(*cluster, kCaDataKey) != merge.access.ca_data) {
    const Json* origin = FindEntry(*cluster, "extension", kOriginExtension);
    if (origin == nullptr || StringMember(*origin, "dir") != merge.folder) return "cluster";
  }
  const Json* context = FindEntry(config, "context", merge.name);
  if (context != nullptr && (StringMember(*context, "cluster") != merge.name ||
                             StringMember(*context, "user") != merge.name)) {
    return "context";
  }
  const Json* user = FindEntry(config, "user", merge.name);
  const bool in_our_context = cluster != nullptr && context != nullptr;
  if (user != nullptr && !in_our_context && StringMember(*user, "token") != merge.access.token) {
    return "user";
  }
  return nullptr;
}

}  // namespace

std::string FormatKubeconfig(const HttpsAccess& access) {
  return WriteYaml(
      WithAccess(json::object{{"current-context", kDefaultContext}}, access, kDefaultContext));
}

absl::StatusOr<HttpsAccess> ReadHttpsAccess(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kKubeconfigFile;
  const absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok()) return text.status();
  const Json config = ParseKubeconfig(*text).value_or(Json());
  const Json* cluster = FindEntry(config, "cluster", kDefaultContext);
  const Json* user = FindEntry(config, "user", kDefaultContext);
  if (cluster == nullptr || user == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat(file.string(), " is damaged; bringing the cluster up writes it afresh"));
  }
  return HttpsAccess{.server = std::string(StringMember(*cluster, "server")),
                     .ca_data = std::string(StringMember(*cluster, kCaDataKey)),
                     .token = std::string(StringMember(*user, "token"))};
}

absl::StatusOr<Json> ParseKubeconfig(absl::string_view text) {
  absl::StatusOr<std::vector<Document>> documents = ParseYaml(text);
  if (!documents.ok()) return documents.status();
  std::erase_if(*documents, [](const Document& document) { return document.value.is_null(); });
  if (documents->empty()) return Json(json::object());
  if (documents->size() > 1) return absl::InvalidArgumentError("it has several YAML documents");
  Document& document = documents->front();
  for (const DuplicateKey& duplicate : document.duplicates) {
    if (duplicate.merged) continue;
    return absl::InvalidArgumentError(absl::StrCat("line ", duplicate.line, ": ",
                                                   QuotedExcerpt(duplicate.path), " is set twice"));
  }
  const absl::string_view kind = StringMember(document.value, "kind");
  if (!document.value.is_object() || !(kind.empty() || kind == "Config")) {
    return absl::InvalidArgumentError("it is not a kubeconfig");
  }
  for (const char* key : {"clusters", "users", "contexts"}) {
    const Json* list = FindMember(document.value, key);
    if (list != nullptr && !list->is_null() && !list->is_array()) {
      return absl::InvalidArgumentError(absl::StrCat(key, " is not a list"));
    }
  }
  return std::move(document.value);
}

absl::StatusOr<Json> MergeKubeconfig(Json config, const KubeconfigMerge& merge) {
  if (const char* type = FindConflictingEntry(config, merge)) {
    return absl::AlreadyExistsError(
        absl::StrCat("its ", type, " ", QuotedExcerpt(merge.name),
                     " belongs to another cluster; choose another name with --context NAME"));
  }
  config = WithAccess(std::move(config), merge.access, merge.name);
  Json& cluster = EntryToEdit(config, "cluster", merge.name);
  EntryToEdit(cluster, "extension", kOriginExtension).get_object()["dir"] = merge.folder;
  if (merge.make_current) config.get_object()["current-context"] = merge.name;
  return config;
}

}  // namespace pinnace::local
