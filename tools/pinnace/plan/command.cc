#include "tools/pinnace/plan/command.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tools/inspect/explain/scheduler_config.h"
#include "tools/local/connection.h"
#include "tools/pinnace/file_options.h"
#include "tools/pinnace/output.h"
#include "tools/plan/plan.h"
#include "tools/plan/report.h"

namespace pinnace::cli {
namespace {

struct PlanFlags {
  inspect::FileOptions files;
  std::vector<std::string> remove;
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
  return plan::TakeDumpForPlan(**cluster);
}

// Returns the configuration that --scheduler-config names, or else the one that `pinnace up` was
// given.
absl::StatusOr<scheduler::Config> SchedulerConfigOf(const GlobalOptions& globals,
                                                    const PlanFlags& flags) {
  const bool is_live = flags.dump.empty();
  if (is_live && flags.scheduler_config.empty()) {
    return inspect::SchedulerConfigOfCluster(globals.Folder());
  }
  return inspect::SchedulerConfigInFile(flags.scheduler_config, PrintWarnings);
}

// Returns the manifests of -f, in which custom objects wait for the cluster's definitions.
absl::StatusOr<std::vector<Manifest>> ManifestsToTry(const PlanFlags& flags) {
  if (!flags.files.paths.empty()) return inspect::ParseManifestFiles(flags.files);
  if (flags.remove.empty() && flags.drain.empty() && flags.lose.empty() && flags.survive.empty()) {
    return absl::InvalidArgumentError(
        "say what to try: -f, --delete, --drain, --lose or --survive");
  }
  return std::vector<Manifest>();
}

absl::StatusOr<plan::Question> QuestionOf(const PlanFlags& flags, std::vector<Manifest> manifests,
                                          const inspect::Dump& dump) {
  absl::StatusOr<std::vector<inspect::NamedManifest>> named =
      inspect::CompleteManifests(std::move(manifests), flags.files.ns, dump.MakeCatalog());
  if (!named.ok()) return named.status();
  plan::Question question{.apply = *std::move(named),
                          .remove = flags.remove,
                          .ns = flags.files.ns,
                          .drain = flags.drain,
                          .lose = flags.lose};
  if (flags.survive == "node") question.survive = plan::FailureDomain::kNode;
  if (flags.survive == "zone") question.survive = plan::FailureDomain::kZone;
  return question;
}

// Prints the plan, and returns whether all would be well.
absl::StatusOr<bool> RunPlan(const GlobalOptions& globals, const PlanFlags& flags) {
  absl::StatusOr<std::vector<Manifest>> manifests = ManifestsToTry(flags);
  if (!manifests.ok()) return manifests.status();
  const absl::StatusOr<scheduler::Config> config = SchedulerConfigOf(globals, flags);
  if (!config.ok()) return config.status();
  const absl::StatusOr<inspect::Dump> dump = ReadCluster(globals, flags);
  if (!dump.ok()) return dump.status();
  PrintWarnings(dump->warnings);
  absl::StatusOr<plan::Question> question = QuestionOf(flags, *std::move(manifests), *dump);
  if (!question.ok()) return question.status();

  const absl::StatusOr<plan::Plan> answer =
      plan::MakePlan(*dump, config->profiles, *std::move(question), PrintWarnings);
  if (!answer.ok()) return answer.status();
  if (flags.output == "json") {
    Print(WriteJson(plan::PlanToJson(*answer), {.indent = 2}) + "\n");
  } else {
    Print(plan::PlanToText(*answer));
  }
  return answer->is_clean();
}

}  // namespace

void AddPlanCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<PlanFlags>();
  Command command =
      program.Subcommand("plan", "Say what a change or a loss would do, and change nothing");
  AddFileOptions(command, flags->files);
  command.Option("--delete", flags->remove, "An object to delete; may be repeated")
      .Placeholder("KIND/NAME");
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
