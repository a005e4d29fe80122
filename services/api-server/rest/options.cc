#include "services/api-server/rest/options.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/text/unicode.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/write/precondition.h"

namespace pinnace::api_server::rest {
namespace {

constexpr size_t kMaxManagerBytes = 128;
constexpr absl::string_view kExact = "Exact";
constexpr absl::string_view kNotOlderThan = "NotOlderThan";

absl::Status InvalidOptionsError(absl::string_view options_kind, const FieldErrors& errors) {
  return InvalidError(Kind{.name = options_kind, .group = "meta.k8s.io"}, "", errors);
}

// Returns the objects that a list or a watch is about. A name in the path becomes a field selector.
Selection SelectionOf(const Route& route, const HttpFields& query) {
  Selection selection{.kind = route.kind,
                      .ns = route.key.ns,
                      .label_selector = std::string(TextOption(query, "labelSelector")),
                      .field_selector = std::string(TextOption(query, "fieldSelector")),
                      .version = route.version()};
  if (!route.key.name.empty()) {
    const std::string escaped_name =
        absl::StrReplaceAll(route.key.name, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}});
    if (!selection.field_selector.empty()) selection.field_selector += ',';
    absl::StrAppend(&selection.field_selector, "metadata.name=", escaped_name);
  }
  return selection;
}

FieldErrors CheckListQuery(const HttpFields& query) {
  FieldErrors errors;
  if (const absl::string_view match = TextOption(query, "resourceVersionMatch"); !match.empty()) {
    const FieldPath path("resourceVersionMatch");
    const absl::string_view version = TextOption(query, "resourceVersion");
    if (version.empty()) errors.Forbidden(path, "needs a resourceVersion");
    if (!TextOption(query, "continue").empty()) errors.Forbidden(path, "cannot go with continue");
    if (match != kExact && match != kNotOlderThan) {
      errors.NotSupported(path, match, {kExact, kNotOlderThan, ""});
    }
    if (match == kExact && version == "0") {
      errors.Forbidden(path, "Exact needs a resourceVersion other than \"0\"");
    }
  }
  if (FlagOption(query, "sendInitialEvents").has_value()) {
    errors.Forbidden(FieldPath("sendInitialEvents"), "is only for a watch");
  }
  return errors;
}

FieldErrors CheckWatchQuery(const HttpFields& query) {
  FieldErrors errors;
  const FieldPath path("resourceVersionMatch");
  const absl::string_view match = TextOption(query, "resourceVersionMatch");
  const bool states_initial_events = FlagOption(query, "sendInitialEvents").has_value();
  if (states_initial_events && match != kNotOlderThan) {
    errors.Forbidden(path, "must be NotOlderThan when sendInitialEvents is given");
  }
  if (match.empty()) return errors;
  if (!states_initial_events) errors.Forbidden(path, "needs sendInitialEvents in a watch");
  if (match != kNotOlderThan) errors.NotSupported(path, match, {kNotOlderThan});
  if (!TextOption(query, "continue").empty()) errors.Forbidden(path, "cannot go with continue");
  return errors;
}

void AddDryRun(absl::string_view value, Write& write, FieldErrors& errors) {
  if (value != "All") errors.NotSupported(FieldPath("dryRun"), value, {"All"});
  write.dry_run = true;
}

void AddDryRuns(const HttpFields& query, Write& write, FieldErrors& errors) {
  for (const auto& [name, value] : query) {
    if (name == "dryRun") AddDryRun(value, write, errors);
  }
}

// Returns the default field manager: "kubectl" for the User-Agent "kubectl/v1.34.3 (linux/amd64)".
std::string ManagerFromUserAgent(const HttpRequest& request) {
  const absl::string_view agent = FindField(request.headers, "user-agent").value_or("");
  std::string name = ReplaceInvalidUtf8(agent.substr(0, agent.find('/')));
  std::erase_if(name, absl::ascii_iscntrl);
  return name.empty() ? "unknown" : std::string(Truncate(name, kMaxManagerBytes));
}

std::string ReadFieldManager(const HttpRequest& request, bool is_apply, FieldErrors& errors) {
  const FieldPath path("fieldManager");
  const absl::string_view manager = TextOption(request.query, "fieldManager");
  if (manager.empty() && is_apply) errors.Required(path, "is required for apply patch");
  if (manager.size() > kMaxManagerBytes) errors.TooLong(path, kMaxManagerBytes);
  if (absl::c_any_of(manager, absl::ascii_iscntrl)) {
    errors.Invalid(path, manager, "must have only printable characters");
  }
  return manager.empty() ? ManagerFromUserAgent(request) : std::string(manager);
}

FieldValidation ReadFieldValidation(const HttpFields& query, FieldErrors& errors) {
  const absl::string_view mode = TextOption(query, "fieldValidation");
  if (mode == "Strict") return FieldValidation::kStrict;
  if (mode == "Ignore") return FieldValidation::kIgnore;
  if (!mode.empty() && mode != "Warn") {
    errors.NotSupported(FieldPath("fieldValidation"), mode, {"", "Ignore", "Strict", "Warn"});
  }
  return FieldValidation::kWarn;
}

Propagation ReadPropagation(const v1::DeleteOptions& options, FieldErrors& errors) {
  const FieldPath path("propagationPolicy");
  const std::string& policy = options.propagation_policy();
  if (options.has_orphan_dependents()) {
    if (options.has_propagation_policy()) {
      errors.Invalid(path, policy, "cannot go with orphanDependents");
    }
    return options.orphan_dependents() ? Propagation::kOrphan : Propagation::kBackground;
  }
  if (policy == "Foreground") return Propagation::kForeground;
  if (policy == "Background") return Propagation::kBackground;
  if (policy == "Orphan") return Propagation::kOrphan;
  if (options.has_propagation_policy()) {
    errors.NotSupported(path, policy, {"Foreground", "Background", "Orphan"});
  }
  return Propagation::kDefault;
}

}  // namespace

absl::string_view TextOption(const HttpFields& query, absl::string_view name) {
  return FindField(query, name).value_or("");
}

absl::StatusOr<int64_t> IntegerOption(const HttpFields& query, absl::string_view name) {
  const absl::string_view text = TextOption(query, name);
  int64_t value = 0;
  if (text.empty() || absl::SimpleAtoi(text, &value)) return value;
  return BadRequestError(absl::StrCat(name, " must be an integer, not ", QuotedExcerpt(text)));
}

std::optional<bool> FlagOption(const HttpFields& query, absl::string_view name) {
  const std::optional<absl::string_view> text = FindField(query, name);
  if (!text) return std::nullopt;
  return *text != "0" && !absl::EqualsIgnoreCase(*text, "false");
}

bool IsFlagOn(const HttpFields& query, absl::string_view name) {
  return FlagOption(query, name).value_or(false);
}

absl::StatusOr<Revision> RevisionOption(const HttpFields& query) {
  absl::StatusOr<int64_t> revision = IntegerOption(query, "resourceVersion");
  if (revision.ok() && *revision >= 0) return revision;
  return BadRequestError(absl::StrCat("invalid resource version: ",
                                      QuotedExcerpt(TextOption(query, "resourceVersion"))));
}

absl::StatusOr<ListOptions> ReadListOptions(const Route& route, const HttpFields& query) {
  const absl::StatusOr<int64_t> limit = IntegerOption(query, "limit");
  if (!limit.ok()) return limit.status();
  if (const auto timeout = IntegerOption(query, "timeoutSeconds"); !timeout.ok()) {
    return timeout.status();
  }
  if (const FieldErrors errors = CheckListQuery(query); !errors.empty()) {
    return InvalidOptionsError("ListOptions", errors);
  }
  const absl::StatusOr<Revision> revision = RevisionOption(query);
  if (!revision.ok()) return revision.status();
  const absl::string_view token = TextOption(query, "continue");
  if (*revision != 0 && !token.empty()) {
    return BadRequestError("specifying resource version is not allowed when using continue");
  }
  // As in Kubernetes, a list at version "0" ignores its limit.
  const bool ignores_limit = TextOption(query, "resourceVersion") == "0" && token.empty();
  // As in Kubernetes, a list with a limit is exact unless resourceVersionMatch says otherwise.
  const absl::string_view match = TextOption(query, "resourceVersionMatch");
  const bool wants_exact = match == kExact || (match.empty() && *limit > 0);
  return ListOptions{.request = {.selection = SelectionOf(route, query),
                                 .limit = ignores_limit ? 0 : std::max<int64_t>(*limit, 0),
                                 .continue_token = std::string(token)},
                     .revision = *revision,
                     .exact = *revision != 0 && wants_exact};
}

absl::StatusOr<WatchOptions> ReadWatchOptions(const Route& route, const HttpFields& query) {
  const absl::StatusOr<int64_t> timeout = IntegerOption(query, "timeoutSeconds");
  if (!timeout.ok()) return timeout.status();
  if (const FieldErrors errors = CheckWatchQuery(query); !errors.empty()) {
    return InvalidOptionsError("ListOptions", errors);
  }
  const absl::StatusOr<Revision> revision = RevisionOption(query);
  if (!revision.ok()) return revision.status();
  return WatchOptions{
      .selections = {SelectionOf(route, query)},
      .revision = *revision,
      .initial_events = FlagOption(query, "sendInitialEvents").value_or(*revision == 0),
      .bookmarks = IsFlagOn(query, "allowWatchBookmarks"),
      .timeout_seconds = *timeout};
}

absl::StatusOr<Write> ReadWriteOptions(const Route& route, const HttpRequest& request) {
  const bool is_patch = route.verb == Route::Verb::kPatch;
  const bool is_apply = is_patch && MediaTypeOf(request) == kApplyMediaType;
  FieldErrors errors;
  Write write{.kind = route.kind, .key = route.key, .version = route.version()};
  if (is_patch && !is_apply && FlagOption(request.query, "force").has_value()) {
    errors.Forbidden(FieldPath("force"), "may not be specified for non-apply patch");
  }
  write.field_manager = ReadFieldManager(request, is_apply, errors);
  AddDryRuns(request.query, write, errors);
  write.field_validation = ReadFieldValidation(request.query, errors);
  if (errors.empty()) return write;
  if (is_patch) return InvalidOptionsError("PatchOptions", errors);
  return InvalidOptionsError(route.verb == Route::Verb::kUpdate ? "UpdateOptions" : "CreateOptions",
                             errors);
}

absl::StatusOr<v1::DeleteOptions> DeleteOptionsInQuery(const HttpFields& query) {
  v1::DeleteOptions options;
  if (!TextOption(query, "gracePeriodSeconds").empty()) {
    const absl::StatusOr<int64_t> grace = IntegerOption(query, "gracePeriodSeconds");
    if (!grace.ok()) return grace.status();
    options.set_grace_period_seconds(*grace);
  }
  if (const auto orphan = FlagOption(query, "orphanDependents")) {
    options.set_orphan_dependents(*orphan);
  }
  if (const auto policy = FindField(query, "propagationPolicy")) {
    options.set_propagation_policy(std::string(*policy));
  }
  v1::Preconditions& preconditions = *options.mutable_preconditions();
  preconditions.set_uid(std::string(TextOption(query, "uid")));
  preconditions.set_resource_version(std::string(TextOption(query, "resourceVersion")));
  return options;
}

absl::StatusOr<Write> DeletionFor(const Route& route, const v1::DeleteOptions& options,
                                  const HttpFields& query) {
  FieldErrors errors;
  Write::Delete deletion{.propagation = ReadPropagation(options, errors)};
  if (options.has_grace_period_seconds()) deletion.grace_seconds = options.grace_period_seconds();
  Write write{.kind = route.kind,
              .key = route.key,
              .action = deletion,
              .if_uid = options.preconditions().uid(),
              .if_revision = RevisionPrecondition(options.preconditions().resource_version()),
              .version = route.version()};
  for (const std::string& value : options.dry_run()) AddDryRun(value, write, errors);
  AddDryRuns(query, write, errors);
  if (!errors.empty()) return InvalidOptionsError("DeleteOptions", errors);
  return write;
}

}  // namespace pinnace::api_server::rest
