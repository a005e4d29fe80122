#include "tools/pinnace/explain/command.h"

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/api/scheduler_service.h"
#include "libs/api/well_known.h"
#include "libs/codec/object_json.h"
#include "libs/codec/yaml.h"
#include "tools/pinnace/explain/offline.h"
#include "tools/pinnace/explain/pod_report.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace {
namespace {

struct ExplainFlags {
  std::vector<std::string> words;
  std::string ns;
  OfflineFiles files;
  std::string output;
  bool all_nodes = false;
};

// The pod that is named as NAME, pod/NAME or pod NAME.
absl::StatusOr<std::string> PodNamedBy(std::vector<std::string> words) {
  if (words.size() == 1) words = absl::StrSplit(words[0], absl::MaxSplits('/', 1));
  if (words.size() == 1 || (words.size() == 2 && FindKind(words[0]) == &kinds::kPod))
    return words.back();
  return absl::InvalidArgumentError(
      "name one pod, as in `pinnace explain web-x7k2p`, or give -f and --pod-file");
}

absl::StatusOr<v1::ExplainResponse> AskScheduler(const GlobalOptions& globals,
                                                 const ObjectKey& pod) {
  const absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  v1::ExplainRequest request;
  request.set_namespace_(pod.ns);
  request.set_pod(pod.name);
  const absl::StatusOr<std::string> reply = (*cluster)->Call(kExplainMethod, request);
  if (!reply.ok()) return reply.status();
  v1::ExplainResponse explanation;
  if (absl::Status status = Decode(*reply, explanation); !status.ok()) return status;
  return explanation;
}

absl::StatusOr<v1::ExplainResponse> ExplanationFor(const GlobalOptions& globals,
                                                   const ExplainFlags& flags) {
  const OfflineFiles& files = flags.files;
  if (files.objects.empty() && !(files.pod.empty() && files.config.empty())) {
    return absl::InvalidArgumentError(
        "--pod-file and --scheduler-config need the cluster as a file: add -f OBJECTS, which "
        "`pinnace get nodes,ns,pods,rs,svc,pc -A -o yaml` prints");
  }
  if (!files.pod.empty()) {
    if (!flags.words.empty())
      return absl::InvalidArgumentError("give a pod's name or --pod-file, not both");
    return ExplainOffline(files, {.ns = flags.ns});
  }
  const absl::StatusOr<std::string> name = PodNamedBy(flags.words);
  if (!name.ok()) return name.status();
  const ObjectKey pod{flags.ns.empty() ? kDefaultNamespace : flags.ns, *name};
  return files.objects.empty() ? AskScheduler(globals, pod) : ExplainOffline(files, pod);
}

absl::Status RunExplain(const GlobalOptions& globals, const ExplainFlags& flags) {
  const absl::StatusOr<v1::ExplainResponse> explanation = ExplanationFor(globals, flags);
  if (!explanation.ok()) return explanation.status();
  Print(flags.output == "json"   ? WriteJson(ToJson(*explanation), {.indent = 2}) + "\n"
        : flags.output == "yaml" ? WriteYaml(ToJson(*explanation))
                                 : PodReport(*explanation, flags.all_nodes));
  return absl::OkStatus();
}

}  // namespace

void AddExplainCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<ExplainFlags>();
  Command explain =
      program.Subcommand("explain", "Say why a pod is Pending, or why it is where it is");
  explain.Option("pod", flags->words, "The pod").Placeholder("NAME");
  explain.Option("-n,--namespace", flags->ns, "Its namespace (default: default)")
      .Placeholder("NAME");
  explain
      .Option("-f,--filename", flags->files.objects,
              "A dump of a cluster to use instead of a live one, or - for standard input")
      .Placeholder("OBJECTS");
  explain.Option("--pod-file", flags->files.pod, "With -f: a pod to place among those objects")
      .Placeholder("FILE");
  explain.Option("--scheduler-config", flags->files.config, "With -f: a KubeSchedulerConfiguration")
      .Placeholder("FILE");
  explain.Option("-o,--output", flags->output, "Print every node's verdict as data")
      .OneOf({"json", "yaml"});
  explain.Flag("--all-nodes", flags->all_nodes,
               "Name every node, not only the first few of each group");
  explain.Examples(R"(Examples:
  pinnace explain web-x7k2p
  kubectl get nodes,ns,pods,rs,svc,pc,pdb -A -o yaml >cluster.yaml     From any cluster
  pinnace explain -f cluster.yaml -n shop web-x7k2p
  pinnace explain -f cluster.yaml --pod-file new.yaml -o json

The exit status is 0 whether or not the pod fits.)");
  explain.OnRun([flags, &globals] { return RunExplain(globals, *flags); });
}

}  // namespace pinnace
