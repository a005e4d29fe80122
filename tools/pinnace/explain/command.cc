#include "tools/pinnace/explain/command.h"

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/codec/object_json.h"
#include "libs/contracts/scheduler_service.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/text/yaml.h"
#include "libs/views/workloads.h"
#include "tools/inspect/explain/offline.h"
#include "tools/inspect/explain/scheduler_config.h"
#include "tools/inspect/explain/template_causes.h"
#include "tools/inspect/explain/workload.h"
#include "tools/pinnace/explain/pod_report.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

struct ExplainFlags {
  std::vector<std::string> words;
  std::string ns;
  std::vector<std::string> dump;
  std::string pod_file;
  std::string config;
  std::string output;
  bool all_nodes = false;
};

struct Subject {
  const Kind* kind = &kinds::kPod;
  ObjectKey key;
};

// What is named as NAME, KIND/NAME or KIND NAME.
absl::StatusOr<Subject> SubjectOf(const ExplainFlags& flags) {
  std::vector<std::string> words = flags.words;
  if (words.size() == 1) words = absl::StrSplit(flags.words[0], absl::MaxSplits('/', 1));
  const Kind* kind = words.size() == 1   ? &kinds::kPod
                     : words.size() == 2 ? BuiltInCatalog().FindBySpelling(words[0])
                                         : nullptr;
  if (kind == nullptr || (kind != &kinds::kPod && TemplateFieldOf(*kind) == 0)) {
    return absl::InvalidArgumentError(
        "name one pod or workload, as in `pinnace explain web-x7k2p` or `pinnace explain "
        "deployment/web`, "
        "or give -f and --pod-file");
  }
  return Subject{kind, {flags.ns.empty() ? kDefaultNamespace : flags.ns, words.back()}};
}

absl::Status Show(const ExplainFlags& flags, const Json& data, const std::string& text) {
  Print(flags.output == "json"   ? WriteJson(data, {.indent = 2}) + "\n"
        : flags.output == "yaml" ? WriteYaml(data)
                                 : text);
  return absl::OkStatus();
}

absl::Status Show(const ExplainFlags& flags, const v1::ExplainResponse& pod) {
  return Show(flags, ToJson(pod), PodReport(pod, flags.all_nodes));
}

absl::Status Show(const ExplainFlags& flags, const inspect::WorkloadExplanation& workload) {
  return Show(flags, workload.ToJson(), workload.ToText());
}

// The running scheduler answers only for pods that exist, so its rules are run here.
absl::Status ExamineTemplateLive(const GlobalOptions& globals, local::Connection& cluster,
                                 const Object& workload,
                                 inspect::WorkloadExplanation& explanation) {
  absl::StatusOr<scheduler::Config> config = inspect::SchedulerConfigOfCluster(globals.Folder());
  if (!config.ok()) return config.status();
  const std::string ns(workload.ns());
  absl::StatusOr<inspect::Dump> dump =
      inspect::TakeDump(cluster, {{&kinds::kNode},
                                  {&kinds::kNamespace},
                                  {&kinds::kPod},
                                  {&kinds::kPriorityClass},
                                  {&kinds::kPersistentVolumeClaim, ns}});
  if (!dump.ok()) return dump.status();
  inspect::OfflineCluster(*std::move(dump), std::move(config->profiles))
      .CheckTemplate(workload, explanation);
  return absl::OkStatus();
}

absl::Status ExplainLive(const GlobalOptions& globals, const ExplainFlags& flags,
                         const Subject& subject) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> opened =
      local::Connection::Open(globals.Folder());
  if (!opened.ok()) return opened.status();
  local::Connection& cluster = **opened;
  if (subject.kind == &kinds::kPod) {
    const absl::StatusOr<v1::ExplainResponse> explanation = AskScheduler(cluster, subject.key);
    return explanation.ok() ? Show(flags, *explanation) : explanation.status();
  }
  const absl::StatusOr<ObjectPtr> workload = cluster.Get(*subject.kind, subject.key);
  if (!workload.ok()) return workload.status();
  const std::string& ns = subject.key.ns;
  const absl::StatusOr<inspect::Dump> dump = inspect::TakeDump(
      cluster, {{&kinds::kNode},
                {&kinds::kPod, ns},
                {&kinds::kReplicaSet, ns},
                {&kinds::kPodDisruptionBudget, ns},
                {.kind = &kinds::kEvent,
                 .ns = ns,
                 .field_selector = "involvedObject.kind=" + std::string(subject.kind->name)}});
  if (!dump.ok()) return dump.status();
  inspect::WorkloadExplanation explanation = inspect::ExplainWorkload(
      **workload, *dump, [&](const ObjectPtr& pod) { return AskScheduler(cluster, pod->key()); });
  if (inspect::NeedsTemplateCheck(**workload, *dump, explanation)) {
    const absl::Status status = ExamineTemplateLive(globals, cluster, **workload, explanation);
    if (!status.ok()) return status;
  }
  return Show(flags, explanation);
}

absl::Status ExplainOffline(const ExplainFlags& flags, const Subject& subject) {
  const absl::StatusOr<std::unique_ptr<inspect::OfflineCluster>> read =
      inspect::OfflineCluster::Read(flags.dump, flags.config);
  if (!read.ok()) return read.status();
  inspect::OfflineCluster& cluster = **read;
  const absl::StatusOr<ObjectPtr> object = flags.pod_file.empty()
                                               ? cluster.Find(*subject.kind, subject.key)
                                               : cluster.AdmitPodFile(flags.pod_file, flags.ns);
  if (!object.ok()) return object.status();
  absl::Status status;
  if (subject.kind == &kinds::kPod) {
    status = Show(flags, cluster.Explain(**object));
  } else {
    inspect::WorkloadExplanation explanation = inspect::ExplainWorkload(
        **object, cluster.dump(), [&](const ObjectPtr& pod) { return cluster.Explain(*pod); });
    if (inspect::NeedsTemplateCheck(**object, cluster.dump(), explanation)) {
      cluster.CheckTemplate(**object, explanation);
    }
    status = Show(flags, explanation);
  }
  status.Update(JoinErrors(cluster.doubts()));
  return status;
}

absl::Status RunExplain(const GlobalOptions& globals, const ExplainFlags& flags) {
  if (flags.dump.empty() && !(flags.pod_file.empty() && flags.config.empty())) {
    return absl::InvalidArgumentError(
        "--pod-file and --scheduler-config need the cluster as a file: add -f OBJECTS, which "
        "`pinnace get nodes,ns,pods,rs,svc,pc -A -o yaml` prints");
  }
  if (!flags.pod_file.empty() && !flags.words.empty()) {
    return absl::InvalidArgumentError("give a pod's name or --pod-file, not both");
  }
  const absl::StatusOr<Subject> subject = flags.pod_file.empty() ? SubjectOf(flags) : Subject();
  if (!subject.ok()) return subject.status();
  return flags.dump.empty() ? ExplainLive(globals, flags, *subject)
                            : ExplainOffline(flags, *subject);
}

}  // namespace

absl::StatusOr<v1::ExplainResponse> AskScheduler(local::Connection& cluster, const ObjectKey& pod) {
  v1::ExplainRequest request;
  request.set_namespace_(pod.ns);
  request.set_pod(pod.name);
  const absl::StatusOr<std::string> reply = cluster.Call(kExplainMethod, request);
  if (!reply.ok()) return reply.status();
  v1::ExplainResponse explanation;
  if (absl::Status status = Decode(*reply, explanation); !status.ok()) return status;
  return explanation;
}

void AddExplainCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<ExplainFlags>();
  Command explain = program.Subcommand(
      "explain", "Say why a pod is where it is, or a workload is not as it should be");
  explain.Option("what", flags->words, "A pod, or a workload").Placeholder("[KIND/]NAME");
  explain.Option("-n,--namespace", flags->ns, "Its namespace (default: default)")
      .Placeholder("NAME");
  explain
      .Option("-f,--filename", flags->dump,
              "A dump of a cluster to use instead of a live one: a file, a folder, or -")
      .Placeholder("OBJECTS");
  explain.Option("--pod-file", flags->pod_file, "With -f: a pod to place among those objects")
      .Placeholder("FILE");
  explain.Option("--scheduler-config", flags->config, "With -f: a KubeSchedulerConfiguration")
      .Placeholder("FILE");
  explain.Option("-o,--output", flags->output, "Print all of it, as data").OneOf({"json", "yaml"});
  explain.Flag("--all-nodes", flags->all_nodes,
               "Name every node, not only the first few of each group");
  explain.Examples(R"(Examples:
  pinnace explain web-x7k2p
  pinnace explain deployment/web
  kubectl get nodes,ns,all,pc,pdb,pvc -A -o yaml >cluster.yaml     From any cluster
  pinnace explain -f cluster.yaml -n shop web-x7k2p
  pinnace explain -f cluster.yaml --pod-file new.yaml -o json

The exit status is 0 whatever the answer is, unless it rests on something in a dump that Pinnace does
not model, such as a volume or a quota.)");
  explain.OnRun([flags, &globals] { return RunExplain(globals, *flags); });
}

}  // namespace pinnace::cli
