#include "services/scheduler/config/config_file.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/files.h"
#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/codec/source_object.h"
#include "libs/object/names.h"
#include "services/scheduler/config/plugin_args.h"
#include "services/scheduler/config/plugin_sets.h"

namespace pinnace::scheduler {
namespace {

constexpr char kConfigKind[] = "KubeSchedulerConfiguration";

void CheckSampling(int percentage, const FieldPath& path, Findings& findings) {
  if (!ValidateRange(percentage, 0, 100, path, findings.errors) || percentage % 100 == 0) return;
  findings.warnings.push_back(
      {.field = path.ToString(), .message = "ignored; every node is scored"});
}

void CheckGeneralSettings(const config::SchedulerConfiguration& file, Findings& findings) {
  FieldErrors& errors = findings.errors;
  CheckSampling(file.percentage_of_nodes_to_score(), FieldPath("percentageOfNodesToScore"),
                findings);
  if (!file.extenders().empty()) {
    errors.Forbidden(FieldPath("extenders"),
                     "they are not called, so pods would be placed differently; remove them");
  }
  if (file.has_parallelism() && file.parallelism() < 1) {
    errors.Invalid(FieldPath("parallelism"), file.parallelism(), "must be at least 1");
  }
  const int64_t first =
      file.has_pod_initial_backoff_seconds() ? file.pod_initial_backoff_seconds() : 1;
  const int64_t most = file.has_pod_max_backoff_seconds() ? file.pod_max_backoff_seconds() : 10;
  if (first < 1) errors.Invalid(FieldPath("podInitialBackoffSeconds"), first, "must be at least 1");
  if (most < first) {
    errors.Invalid(FieldPath("podMaxBackoffSeconds"), most,
                   "must be at least podInitialBackoffSeconds");
  }
  if (file.has_delay_cache_until_active() && findings.api_version != kConfigV1) {
    errors.Forbidden(FieldPath("delayCacheUntilActive"), "only v1 has this field");
  }
}

std::vector<ProfileConfig> ReadProfiles(config::SchedulerConfiguration file, Findings& findings) {
  if (file.profiles().empty()) file.add_profiles();
  if (file.profiles_size() == 1 && !file.profiles(0).has_scheduler_name()) {
    file.mutable_profiles(0)->set_scheduler_name(kDefaultScheduler);
  }
  std::vector<ProfileConfig> profiles;
  const FieldPath list("profiles");
  NameSet names;
  for (int i = 0; i < file.profiles_size(); ++i) {
    const config::Profile& stated = file.profiles(i);
    const FieldPath path = list.Index(i);
    const FieldPath name = path.Child("schedulerName");
    if (ValidateRequiredText(stated.scheduler_name(), CheckDnsSubdomain, name, findings.errors)) {
      ValidateUnique(stated.scheduler_name(), names, name, findings.errors);
    }
    CheckSampling(stated.percentage_of_nodes_to_score(), path.Child("percentageOfNodesToScore"),
                  findings);
    ProfileConfig& profile = profiles.emplace_back();
    profile.scheduler_name = stated.scheduler_name();
    ReadPluginSets(stated.plugins(), path.Child("plugins"), profile, findings);
    ReadPluginArgs(stated, path.Child("pluginConfig"), profile.options, findings);
  }
  if (!names.contains(kDefaultScheduler)) {
    findings.warnings.push_back(
        {.field = "profiles",
         .message =
             "none is named default-scheduler, so pods that name no scheduler will stay Pending"});
  }
  return profiles;
}

}  // namespace

absl::StatusOr<Config> ReadConfig(absl::string_view text, absl::string_view source) {
  const absl::StatusOr<std::vector<SourceObject>> documents = ReadSourceObjects(text, source);
  if (!documents.ok()) return documents.status();
  if (documents->size() != 1) {
    return absl::InvalidArgumentError(absl::StrCat(Printable(source), " must hold one ",
                                                   kConfigKind, ", not ", documents->size(),
                                                   " objects"));
  }
  const SourceObject& document = documents->front();
  if (const absl::string_view kind = StringMember(document.json, "kind"); kind != kConfigKind) {
    return absl::InvalidArgumentError(document.Explain(
        "kind", absl::StrCat("must be ", kConfigKind, ", not ", QuotedExcerpt(kind))));
  }

  Findings findings{.api_version = std::string(StringMember(document.json, "apiVersion"))};
  Config config{.warnings = document.warnings, .json = WriteJson(document.json)};
  config::SchedulerConfiguration file;
  if (ValidateRequiredChoice(findings.api_version, {kConfigV1, kConfigV1Beta3},
                             FieldPath("apiVersion"), findings.errors) &&
      findings.Parse(document.json, "", file)) {
    CheckGeneralSettings(file, findings);
    config.profiles = ReadProfiles(std::move(file), findings);
  }

  std::vector<std::string> lines;
  for (const FieldProblem& problem : findings.unreadable) {
    lines.push_back(
        absl::StrCat(document.Locate(problem.path), ": ", Printable(problem.ToString())));
  }
  for (const FieldError& error : findings.errors.list()) {
    lines.push_back(document.Explain(error.field, error.message));
  }
  if (!lines.empty()) return absl::InvalidArgumentError(absl::StrJoin(lines, "\n"));
  for (const FieldError& warning : findings.warnings) {
    config.warnings.push_back(document.Explain(warning.field, warning.message));
  }
  return config;
}

absl::StatusOr<Config> ReadConfigFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  return text.ok() ? ReadConfig(*text, path) : text.status();
}

}  // namespace pinnace::scheduler
