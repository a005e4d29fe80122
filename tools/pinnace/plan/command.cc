#include "tools/pinnace/plan/command.h"

#include <absl/strings/match.h>

#include "libs/object/kind_set.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/explain/scheduler_config.h"
#include "tools/local/connection.h"
#include "tools/pinnace/file_options.h"
#include "tools/pinnace/objects/output.h"
#include "tools/plan/initial_objects.h"
#include "tools/plan/report.h"
#include "tools/plan/survival.h"

namespace pinnace::cli {
namespace {

struct PlanFlags {
  inspect::FileOptions files;
  std::vector<std::string> drain;
  std::vector<std::string> lose;
  std::string survive;
  std::vector<std::string> dump;
  std::string scheduler_config;
  std::string output;
};

absl::StatusOr<inspect::Dump> ReadCluster(const GlobalOptions& globals, const PlanFlags& flags) {
  if (!flags.dump.empty()) return inspect::ReadDump(flags.dump);
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  std::vector<Selection> selections;
  for (const Kind* kind : BuiltInKinds()) {
    if (kind != &kinds::kEvent && kind != &kinds::kLease) selections.push_back({kind});
  }
  return inspect::TakeDump(**cluster, std::move(selections));
}

// That of the flag, or else the one that `pinnace up` was given.
absl::StatusOr<scheduler::Config> SchedulerConfigOf(const GlobalOptions& globals,
                                                    const PlanFlags& flags) {
  const bool is_live = flags.dump.empty();
  if (is_live && flags.scheduler_config.empty()) {
    return inspect::SchedulerConfigOfCluster(globals.Folder());
  }
  return inspect::SchedulerConfigInFile(flags.scheduler_config);
}

// From NAME, node/NAME or zone/NAME.
absl::Status AddNodesOf(const std::vector<std::string>& words, const inspect::Dump& dump,
                        std::vector<std::string>& nodes) {
  for (const std::string& word : words) {
    const auto targets = ExpandTarget(
        absl::StartsWith(word, "zone/") || NodeOfTarget(word) ? word : NodeTarget(word),
        dump.Of(kinds::kNode));
    if (!targets.ok()) {
      return absl::NotFoundError(
          absl::StrCat(targets.status().message(), "; give NODE or zone/ZONE"));
    }
    for (const std::string& target : *targets) nodes.push_back(NodeOfTarget(target).value_or(""));
  }
  return absl::OkStatus();
}

absl::StatusOr<boost::json::object> MakePlan(const GlobalOptions& globals, const PlanFlags& flags) {
  plan::Change change;
  if (!flags.files.paths.empty()) {
    absl::StatusOr<std::vector<inspect::NamedManifest>> manifests =
        inspect::ReadManifestFiles(flags.files);
    if (!manifests.ok()) return manifests.status();
    change.apply = *std::move(manifests);
    inspect::PutFoundationsFirst(change.apply);
    // Nothing exits in the copy, so any deadline would run out.
    for (auto& [manifest, key] : change.apply) {
      Json* spec = manifest.json.as_object().if_contains("spec");
      if (spec != nullptr && spec->is_object()) spec->as_object().erase("activeDeadlineSeconds");
    }
  }
  const absl::StatusOr<scheduler::Config> config = SchedulerConfigOf(globals, flags);
  if (!config.ok()) return config.status();
  const absl::StatusOr<inspect::Dump> dump = ReadCluster(globals, flags);
  if (!dump.ok()) return dump.status();
  PrintWarnings(dump->warnings);
  absl::Status status = plan::CheckNames(*dump);
  status.Update(AddNodesOf(flags.drain, *dump, change.drain));
  status.Update(AddNodesOf(flags.lose, *dump, change.lose));
  if (!status.ok()) return status;

  plan::ClusterCopy copy(*dump, config->profiles);
  PrintWarnings(copy.warnings());
  const absl::StatusOr<plan::Forecast> forecast = plan::ForecastChange(copy, change);
  if (!forecast.ok()) return forecast.status();
  boost::json::object plan = plan::ForecastToJson(*forecast);
  if (flags.survive.empty()) return plan;
  absl::StatusOr<boost::json::object> survival =
      plan::TrySingleLosses(copy, flags.survive == "zone");
  if (!survival.ok()) return survival.status();
  plan["ok"] = forecast->is_clean() && survival->at("ok").as_bool();
  plan["losses"] = std::move(survival->at("losses"));
  return plan;
}

absl::StatusOr<bool> RunPlan(const GlobalOptions& globals, const PlanFlags& flags) {
  const bool changes = !flags.files.paths.empty() || !flags.drain.empty() || !flags.lose.empty();
  if (!changes && flags.survive.empty()) {
    return absl::InvalidArgumentError("say what to try: -f, --drain, --lose or --survive");
  }
  const absl::StatusOr<boost::json::object> plan = MakePlan(globals, flags);
  if (!plan.ok()) return plan.status();
  if (flags.output == "json") {
    Print(WriteJson(*plan, {.indent = 2}) + "\n");
  } else {
    if (changes) Print(plan::ForecastText(*plan));
    if (!flags.survive.empty()) Print((changes ? "\n" : "") + plan::SurvivalText(*plan));
  }
  return plan->at("ok").as_bool();
}

}  // namespace
}  // namespace pinnace::cli

namespace pinnace::cli {

void AddPlanCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<PlanFlags>();
  Command command =
      program.Subcommand("plan", "Say what a change or a loss would do, and change nothing");
  AddFileOptions(command, flags->files);
  command.Option("--drain", flags->drain, "A node or zone/ZONE to drain; may be repeated")
      .Placeholder("NODE");
  command.Option("--lose", flags->lose, "A node or zone/ZONE that dies; may be repeated")
      .Placeholder("NODE");
  command.Option("--survive", flags->survive, "Then try each single loss").OneOf({"node", "zone"});
  command
      .Option("--dump", flags->dump,
              "A dump of a cluster to use instead of a live one: a file or a folder")
      .Placeholder("OBJECTS");
  command.Option("--scheduler-config", flags->scheduler_config, "A KubeSchedulerConfiguration")
      .Placeholder("FILE");
  command.Option("-o,--output", flags->output, "Print JSON").OneOf({"json"});
  command.Examples(R"(Examples:
  pinnace plan -f web.yaml
  pinnace plan --drain node-1
  pinnace plan --lose zone/zone-a -o json
  kinds=nodes,ns,all,pc,pdb,pvc,controllerrevisions
  kinds=$kinds,pv,storageclasses,csinodes,limitranges,resourcequotas,runtimeclasses
  kubectl get $kinds -A -o yaml >cluster.yaml
  pinnace plan --dump cluster.yaml --survive zone

The exit status is 0 if all would be well. It is 1 if a pod would be left Pending or stuck, a workload
would be harmed, or the answer rests on something that is not modelled. It is 2 after an error.)");
  command.OnCheck([flags, &globals] { return RunPlan(globals, *flags); });
}

}  // namespace pinnace::cli
