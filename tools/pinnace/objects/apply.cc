#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/meta.pb.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/connection.h"
#include "tools/pinnace/file_options.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

struct ApplyOptions {
  inspect::FileOptions files;
  std::string dry_run = "none";
};

bool Makes(const std::vector<inspect::NamedManifest>& manifests, const Kind& kind,
           absl::string_view name) {
  return std::ranges::any_of(manifests, [&](const inspect::NamedManifest& each) {
    return each.manifest.kind == &kind && each.key.name == name;
  });
}

// An object whose namespace or PriorityClass is yet to be made is checked as a new one in
// "default", without the class.
WriteResult RehearseElsewhere(local::Connection& cluster, const Manifest& manifest,
                              const std::vector<inspect::NamedManifest>& manifests) {
  const std::unique_ptr<Message> moved = manifest.kind->NewMessage();
  moved->CopyFrom(*manifest.message);
  auto* pod = dynamic_cast<v1::Pod*>(moved.get());
  if (pod != nullptr &&
      Makes(manifests, kinds::kPriorityClass, pod->spec().priority_class_name())) {
    pod->mutable_spec()->clear_priority_class_name();
    pod->mutable_spec()->clear_priority();
    pod->mutable_spec()->clear_preemption_policy();
  }
  MutableMetadataOf(*moved).set_namespace_(kDefaultNamespace);
  MutableMetadataOf(*moved).clear_resource_version();
  Write write = Write::ToCreate(*moved);
  write.dry_run = true;
  absl::Status status = cluster.Commit(std::move(write)).status();
  if (absl::IsAlreadyExists(status)) status = absl::OkStatus();
  return {.status = std::move(status), .effect = WriteResult::Effect::kCreated};
}

absl::StatusOr<std::vector<WriteResult>> Rehearse(
    local::Connection& cluster, const std::vector<inspect::NamedManifest>& manifests) {
  absl::StatusOr<std::vector<WriteResult>> results =
      cluster.Commit(inspect::ToApply(manifests, true));
  for (size_t i = 0; results.ok() && i < manifests.size(); ++i) {
    const absl::Status& refusal = (*results)[i].status;
    const auto* pod = dynamic_cast<const v1::Pod*>(manifests[i].manifest.message.get());
    const std::string priority = pod != nullptr ? pod->spec().priority_class_name() : "";
    if ((inspect::LacksNamespace(refusal) &&
         Makes(manifests, kinds::kNamespace, manifests[i].key.ns)) ||
        (LacksPriorityClass(refusal, priority) &&
         Makes(manifests, kinds::kPriorityClass, priority))) {
      (*results)[i] = RehearseElsewhere(cluster, manifests[i].manifest, manifests);
    }
  }
  return results;
}

void PrintOutcome(const inspect::NamedManifest& named, const WriteResult& result, bool dry_run) {
  if (!result.status.ok()) return;
  PrintWarnings(named.manifest.warnings);
  for (const std::string& warning : result.warnings) {
    PrintWarnings({absl::StrCat(named.manifest.Locate(), ": ", warning)});
  }
  const char* outcome = result.effect == WriteResult::Effect::kCreated ? " created"
                        : result.effect == WriteResult::Effect::kNone  ? " unchanged"
                                                                       : " configured";
  Print(absl::StrCat(TypedName(*named.manifest.kind, named.key.name), outcome,
                     dry_run ? " (dry run)\n" : "\n"));
}

absl::Status Apply(const GlobalOptions& globals, const ApplyOptions& options) {
  const auto nothing_applied = [](const absl::Status& why) {
    return absl::Status(why.code(), absl::StrCat(why.message(), "\nNothing was applied."));
  };
  absl::StatusOr<std::vector<inspect::NamedManifest>> manifests =
      inspect::ReadManifestFiles(options.files);
  if (!manifests.ok()) return nothing_applied(manifests.status());
  inspect::PutFoundationsFirst(*manifests);
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();

  // The server sees every object in a dry run first, so that one bad one stops them all.
  absl::StatusOr<std::vector<WriteResult>> results = Rehearse(**cluster, *manifests);
  if (!results.ok()) return results.status();
  if (const absl::Status status = JoinErrors(inspect::Refusals(*manifests, *results));
      !status.ok()) {
    return nothing_applied(status);
  }
  const bool dry_run = options.dry_run != "none";
  if (!dry_run) results = (*cluster)->Commit(inspect::ToApply(*manifests, false));
  if (!results.ok()) return results.status();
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

If any object is refused, none is applied.)");
  apply.OnRun([options, &globals] { return Apply(globals, *options); });
}

}  // namespace pinnace::cli
