#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/apply/live_dry_run.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/connection.h"
#include "tools/pinnace/file_options.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/lazy_cluster.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct ApplyOptions {
  inspect::FileOptions files;
  std::string dry_run = "none";
};

const char* DescribeEffect(WriteResult::Effect effect) {
  if (effect == WriteResult::Effect::kCreated) return "created";
  if (effect == WriteResult::Effect::kNone) return "unchanged";
  return "configured";
}

absl::Status NothingAppliedError(const absl::Status& cause) {
  return absl::Status(cause.code(), absl::StrCat(cause.message(), "\nNothing was applied."));
}

void PrintOutcome(const inspect::NamedManifest& named, const WriteResult& result, bool dry_run) {
  if (!result.status.ok()) return;
  PrintWarnings(named.manifest.warnings);
  for (const std::string& warning : result.warnings) {
    PrintWarnings({absl::StrCat(named.manifest.Locate(), ": ", warning)});
  }
  Print(absl::StrCat(TypedName(*named.manifest.kind, named.key.name), " ",
                     DescribeEffect(result.effect), dry_run ? " (dry run)\n" : "\n"));
}

absl::Status Apply(const GlobalOptions& globals, const ApplyOptions& options) {
  LazyCluster lazy_cluster(globals.Folder());
  absl::StatusOr<std::vector<inspect::NamedManifest>> manifests =
      lazy_cluster.ReadManifests(options.files);
  if (!manifests.ok()) return NothingAppliedError(manifests.status());
  inspect::PutPrerequisitesFirst(*manifests);
  if (absl::Status status = lazy_cluster.Connect(); !status.ok()) return status;
  local::Connection& cluster = lazy_cluster.connection();

  // Every object goes through a dry run first, so that nothing is applied if any is invalid.
  absl::StatusOr<std::vector<WriteResult>> results = inspect::DryRunApply(cluster, *manifests);
  if (!results.ok()) return results.status();
  const absl::Status refusals = JoinErrors(inspect::Refusals(*manifests, *results));
  if (!refusals.ok()) return NothingAppliedError(refusals);

  const bool dry_run = options.dry_run != "none";
  if (!dry_run) {
    results = inspect::ApplyInOrder(
        *manifests, [&](WriteBatch batch) { return cluster.Commit(std::move(batch)); });
    if (!results.ok()) return results.status();
  }
  for (size_t i = 0; i < manifests->size(); ++i) {
    PrintOutcome((*manifests)[i], (*results)[i], dry_run);
  }
  return JoinErrors(inspect::Refusals(*manifests, *results));
}

}  // namespace

void AddApplyCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<ApplyOptions>();
  Command apply = program.Subcommand("apply", "Create or update objects from YAML or JSON");
  AddFileOptions(apply, options->files).Required();
  apply
      .Option("--dry-run", options->dry_run,
              "Have the server check everything, and change nothing; the value is optional")
      .OneOf({"server", "client", "none"});
  apply.Examples(R"(Examples:
  pinnace apply -f web.yaml
  pinnace apply -f manifests/ -n staging
  helm template shop | pinnace apply -f -

If any object is refused, none is applied. The files may define a custom kind and use it.)");
  apply.OnRun([options, &globals] { return Apply(globals, *options); });
}

}  // namespace pinnace::cli
