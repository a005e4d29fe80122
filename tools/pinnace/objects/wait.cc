#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "libs/base/text.h"
#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/views/workloads.h"
#include "tools/local/connection.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

// How much longer than its time-out a call may take, so that the explanation can arrive.
constexpr absl::Duration kTimeForReply = absl::Seconds(15);

struct WaitOptions {
  TargetOptions targets;
  std::string goal;
  absl::Duration timeout = absl::Seconds(30);
};

// A request, without its time-out, and the kind that it names.
struct WaitFor {
  const Kind* kind = nullptr;
  twin::WaitRequest request;
};

// Sets the request's goal from the value of --for, which may be empty.
absl::Status SetGoal(absl::string_view text, const Kind& kind, twin::WaitRequest& request) {
  if (text == "rollout" || (text.empty() && IsWorkload(kind))) {
    request.set_rollout(true);
  } else if (text == "delete") {
    request.set_deletion(true);
  } else if (absl::ConsumePrefix(&text, "condition=")) {
    request.set_condition(std::string(text));
  } else if (!text.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--for takes rollout, delete or condition=TYPE[=STATUS], not ", QuotedExcerpt(text)));
  } else if (&kind == &kinds::kPod || &kind == &kinds::kNode) {
    request.set_condition(kReadyCondition);
  } else if (&kind == &kinds::kCustomResourceDefinition) {
    request.set_condition("Established");
  }
  return absl::OkStatus();
}

// Returns a request for each target. Without --for, the objects of a file
// that have no usual goal, such as ConfigMaps, are left out.
absl::StatusOr<std::vector<WaitFor>> WaitRequestsFor(const WaitOptions& options,
                                                     LazyCluster& cluster) {
  const absl::StatusOr<std::vector<Target>> targets = ParseTargets(options.targets, cluster);
  if (!targets.ok()) return targets.status();
  std::vector<WaitFor> requests;
  for (const auto& [selection, name] : *targets) {
    twin::WaitRequest request;
    request.set_kind(SpellKind(*selection.kind, selection.version));
    request.set_namespace_(selection.ns);
    request.set_name(name);
    request.set_label_selector(selection.label_selector);
    request.set_field_selector(selection.field_selector);
    request.set_all(name.empty());
    request.set_all_namespaces(name.empty() && selection.ns.empty());
    if (absl::Status status = SetGoal(options.goal, *selection.kind, request); !status.ok()) {
      return status;
    }
    if (request.goal_case() != twin::WaitRequest::GOAL_NOT_SET) {
      requests.push_back({selection.kind, request});
    } else if (options.targets.files.paths.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "say with --for what to wait for: ", selection.kind->plural, " have no usual goal"));
    }
  }
  if (requests.empty()) {
    return absl::InvalidArgumentError(
        "say with --for what to wait for: the files have no workload, pod or node");
  }
  return requests;
}

// Makes the call, and makes it again if the api-server goes away before the deadline.
absl::StatusOr<twin::WaitResponse> CallWait(local::Connection& cluster, twin::WaitRequest request,
                                            absl::Time deadline) {
  const auto time_left = [deadline] {
    const absl::Duration left = std::max(deadline - absl::Now(), absl::ZeroDuration());
    return absl::Ceil(left, absl::Milliseconds(100));  // The error quotes this.
  };
  twin::WaitResponse response;
  const absl::Status status = cluster.RetryWhileUnavailable(time_left(), [&] {
    const absl::Duration timeout = time_left();
    *request.mutable_timeout() = ToProto(timeout);
    const absl::StatusOr<std::string> reply =
        cluster.Call(ClusterMethod("Wait"), request, timeout + kTimeForReply);
    if (!reply.ok()) return reply.status();
    return Decode(*reply, response);
  });
  if (!status.ok()) return status;
  return response;
}

absl::Status PrintReached(const WaitFor& wait, const twin::WaitResponse& response) {
  const twin::WaitRequest& request = wait.request;
  if (request.deletion() && request.name().empty()) {
    Print(absl::StrCat("No selected ", wait.kind->plural, " are left.\n"));
  } else if (request.deletion()) {
    Print(TypedName(*wait.kind, request.name()) + " is gone\n");
  }
  if (request.deletion()) return absl::OkStatus();

  const char* outcome = request.rollout() ? " rolled out\n" : " condition met\n";
  for (const std::string& wrapped : response.objects()) {
    const absl::StatusOr<ObjectPtr> object = ReadObject(wrapped);
    if (!object.ok()) return object.status();
    Print(TypedName((*object)->kind(), (*object)->name()) + outcome);
  }
  const int left_out = response.count() - response.objects_size();
  if (left_out > 0) Print(absl::StrCat("and ", left_out, " more\n"));
  return absl::OkStatus();
}

absl::Status Wait(const GlobalOptions& globals, const WaitOptions& options) {
  if (options.timeout < absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--timeout must not be negative");
  }
  LazyCluster cluster(globals.Folder());
  const absl::StatusOr<std::vector<WaitFor>> requests = WaitRequestsFor(options, cluster);
  if (!requests.ok()) return requests.status();
  if (absl::Status status = cluster.Connect(); !status.ok()) return status;

  const absl::Time deadline = absl::Now() + options.timeout;
  for (const WaitFor& wait : *requests) {
    absl::StatusOr<twin::WaitResponse> response = twin::WaitResponse();
    // A file may define a kind that the cluster no longer has, and so has no objects of.
    const bool is_gone = wait.request.deletion() && cluster.catalog().Find(*wait.kind) == nullptr;
    if (!is_gone) response = CallWait(cluster.connection(), wait.request, deadline);
    if (!response.ok()) return response.status();
    if (absl::Status status = PrintReached(wait, *response); !status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace

void AddWaitCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<WaitOptions>();
  Command command =
      program.Subcommand("wait", "Wait for a rollout, a condition or a deletion, or say why not");
  options->targets.AddTo(command, TargetOptions::Use::kChange);
  command
      .Option("--for", options->goal,
              "rollout, delete or condition=TYPE[=STATUS] (default: a workload's rollout, Ready "
              "for a pod or a node, or Established for a definition)")
      .Placeholder("GOAL");
  command.Option("--timeout", options->timeout,
                 "How long to wait in all; 0s looks only once (default: 30s)");
  command.Examples(R"(Examples:
  pinnace wait deployment/web
  pinnace wait -f web.yaml                   Each workload and pod in the file
  pinnace wait pods -l app=web --timeout 2m
  pinnace wait node node-1 --for condition=Ready=Unknown
  pinnace wait namespace/shop --for delete

An object that does not exist yet is waited for. If the time runs out, or a Job or a rollout fails,
the command says what is in the way, and the exit status is 1.)");
  command.OnRun([options, &globals] { return Wait(globals, *options); });
}

}  // namespace pinnace::cli
