#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/client/informer.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "tools/local/connection.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/output.h"
#include "tools/pinnace/objects/targets.h"

namespace pinnace::cli {
namespace {

struct DeleteOptions {
  TargetOptions targets;
  std::string cascade = "background";
  std::optional<int> grace_period;
  bool force = false;
  bool wait = true;
  bool ignore_not_found = false;
  absl::Duration timeout = absl::InfiniteDuration();
};

Write::Delete ActionOf(const DeleteOptions& options) {
  Write::Delete action{.propagation = options.cascade == "orphan"       ? Propagation::kOrphan
                                      : options.cascade == "foreground" ? Propagation::kForeground
                                                                        : Propagation::kBackground};
  // As in kubectl, only --force skips the node's confirmation.
  if (options.force) action.grace_seconds = 0;
  if (options.grace_period) {
    action.grace_seconds = *options.grace_period == 0 && !options.force ? 1 : *options.grace_period;
  }
  return action;
}

// "pod/web (finalizers: example.com/keep)"
std::string Holdout(const Object& object) {
  const std::vector<absl::string_view> finalizers = object.Finalizers();
  std::string why = absl::StrCat("finalizers: ", absl::StrJoin(finalizers, ", "));
  if (finalizers.empty()) {
    why = object.node_name().empty() ? "its contents" : absl::StrCat("node ", object.node_name());
  }
  return absl::StrCat(TypedName(object.kind(), object.name()), " (", why, ")");
}

absl::Status WaitUntilGone(local::Connection& cluster, std::vector<ObjectPtr> objects,
                           absl::Duration timeout) {
  if (objects.empty()) return absl::OkStatus();
  EventLoop& loop = cluster.loop();
  Informer informer(loop.environment(), cluster.client());
  const auto forget_the_gone = [&] {
    while (informer.connected() && !objects.empty()) {
      const ObjectPtr now = informer.cache(objects.back()->kind()).Find(objects.back()->key());
      if (now != nullptr && now->uid() == objects.back()->uid()) {
        objects.back() = now;
        return;
      }
      objects.pop_back();
    }
    if (objects.empty()) loop.Stop();
  };
  for (const Kind* kind : BuiltInKinds()) {
    if (std::ranges::none_of(objects, [&](const ObjectPtr& o) { return &o->kind() == kind; })) {
      continue;
    }
    informer.OnChange(*kind, [&](const ObjectPtr&, const ObjectPtr&) { forget_the_gone(); });
  }
  informer.OnConnectionChange(forget_the_gone);
  informer.Start();
  const Timer hint = loop.RunAfter(absl::Seconds(5), [&] {
    PrintWarnings({absl::StrCat("still waiting for ", Holdout(*objects.back()))});
  });
  const Timer deadline = loop.RunAfter(timeout, [&] { loop.Stop(); });
  loop.Run();
  if (objects.empty()) return absl::OkStatus();
  return absl::DeadlineExceededError("timed out waiting for " + Holdout(*objects.back()));
}

absl::Status Delete(const GlobalOptions& globals, const DeleteOptions& options) {
  const absl::StatusOr<Found> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  SayNoneFound(*found);
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& object : found->objects) {
    batch.writes.push_back(Write::ToDelete(*object, ActionOf(options)));
  }
  const absl::StatusOr<std::vector<WriteResult>> results = found->cluster->Commit(std::move(batch));
  if (!results.ok()) return results.status();

  std::vector<std::string> errors;
  if (!options.ignore_not_found) errors = found->missing;
  std::vector<ObjectPtr> lingering;
  for (size_t i = 0; i < results->size(); ++i) {
    const WriteResult& result = (*results)[i];
    const ObjectPtr& object = found->objects[i];
    // Deleting an earlier one, such as its owner, may have taken it along.
    if (!result.status.ok() && !absl::IsNotFound(result.status)) {
      errors.emplace_back(result.status.message());
      continue;
    }
    Print(absl::StrCat(TypeName(object->kind()), " \"", object->name(), "\" deleted\n"));
    if (options.wait && result.effect != WriteResult::Effect::kRemoved) lingering.push_back(object);
  }
  const absl::Status waited = WaitUntilGone(*found->cluster, std::move(lingering), options.timeout);
  if (!waited.ok()) errors.emplace_back(waited.message());
  return JoinErrors(errors);
}

}  // namespace

void AddDeleteCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<DeleteOptions>();
  Command command = program.Subcommand("delete", "Delete objects, and wait until they are gone");
  options->targets.AddTo(command, TargetOptions::Use::kChange);
  command.Option("--cascade", options->cascade, "What becomes of dependents (default: background)")
      .OneOf({"background", "foreground", "orphan"});
  command.Option("--grace-period", options->grace_period, "How long a pod has to stop")
      .Placeholder("SECONDS")
      .Between(0, INT32_MAX);
  command.Flag("--force", options->force, "Remove a pod without its node's confirmation");
  command.Flag("--wait", options->wait, "With --wait=false, return at once");
  command.Option("--timeout", options->timeout, "How long to wait (default: for ever)");
  command.Flag("--ignore-not-found", options->ignore_not_found, "A missing object is no error");
  command.Examples(R"(Examples:
  pinnace delete pod web-x7k2p
  pinnace delete -f web.yaml
  pinnace delete rs web --cascade=orphan     Leave its pods running
  pinnace delete pods -l app=web)");
  command.OnRun([options, &globals] { return Delete(globals, *options); });
}

}  // namespace pinnace::cli
