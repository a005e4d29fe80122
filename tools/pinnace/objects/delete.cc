#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/explain/goal.h"
#include "libs/object/errors.h"
#include "tools/local/admin/deletion.h"
#include "tools/local/connection.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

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

Propagation PropagationOf(const std::string& cascade) {
  if (cascade == "orphan") return Propagation::kOrphan;
  if (cascade == "foreground") return Propagation::kForeground;
  return Propagation::kBackground;
}

Write::Delete ActionOf(const DeleteOptions& options) {
  Write::Delete action{.propagation = PropagationOf(options.cascade)};
  if (options.grace_period) {
    // As in kubectl, only --force allows a grace period of 0, which skips the node's confirmation.
    const bool needs_force = *options.grace_period == 0 && !options.force;
    action.grace_seconds = needs_force ? 1 : *options.grace_period;
  } else if (options.force) {
    action.grace_seconds = 0;
  }
  return action;
}

// Names an object and what holds up its deletion: "pod/web (finalizers: example.com/keep)".
std::string DescribeTerminating(const Object& object) {
  return absl::StrCat(TypedName(object.kind(), object.name()), " (", WhatHoldsUpDeletion(object),
                      ")");
}

absl::Status WaitForDeletion(local::Connection& cluster, std::vector<ObjectPtr> objects,
                             absl::Duration timeout) {
  const auto on_slow = [](const Object& object) {
    PrintWarnings({absl::StrCat("still waiting for ", DescribeTerminating(object))});
  };
  const ObjectPtr remaining = local::WaitUntilGone(cluster, std::move(objects), timeout, on_slow);
  if (remaining == nullptr) return absl::OkStatus();
  return absl::DeadlineExceededError("timed out waiting for " + DescribeTerminating(*remaining));
}

absl::Status Delete(const GlobalOptions& globals, const DeleteOptions& options) {
  const absl::StatusOr<FoundObjects> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  PrintIfNoneFound(*found);
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& object : found->objects) {
    batch.writes.push_back(Write::ToDelete(*object, ActionOf(options)));
  }
  const absl::StatusOr<std::vector<WriteResult>> results =
      found->connection().Commit(std::move(batch));
  if (!results.ok()) return results.status();

  std::vector<std::string> errors;
  if (!options.ignore_not_found) errors = found->missing;
  std::vector<ObjectPtr> terminating;
  for (size_t i = 0; i < results->size(); ++i) {
    const WriteResult& result = (*results)[i];
    const ObjectPtr& object = found->objects[i];
    // NotFound is ignored: deleting an earlier object, such as its owner, may have deleted this
    // one.
    if (!result.status.ok() && !absl::IsNotFound(result.status)) {
      errors.emplace_back(result.status.message());
      continue;
    }
    Print(absl::StrCat(TypeName(object->kind()), " \"", object->name(), "\" deleted\n"));
    if (options.wait && result.effect != WriteResult::Effect::kRemoved) {
      terminating.push_back(object);
    }
  }
  const absl::Status waited =
      WaitForDeletion(found->connection(), std::move(terminating), options.timeout);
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
