#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct ScaleOptions {
  TargetOptions targets;
  int replicas = 0;
};

absl::Status Scale(const GlobalOptions& globals, const ScaleOptions& options) {
  const absl::StatusOr<FoundObjects> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  PrintIfNoneFound(*found);
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& object : found->objects) {
    if (found->VersionOf(*object).FindSubresource(Subresource::kScale.name()) == nullptr) {
      return absl::InvalidArgumentError(
          absl::StrCat(TypedName(object->kind(), object->name()), " has no replicas to scale"));
    }
    batch.writes.push_back(found->WriteTo(*object, Write::Scale{options.replicas}));
  }
  const absl::StatusOr<std::vector<WriteResult>> results =
      found->connection().Commit(std::move(batch));
  if (!results.ok()) return results.status();
  absl::Status status = PrintWriteResults(found->objects, *results, "scaled");
  status.Update(JoinErrors(found->missing));
  return status;
}

}  // namespace

void AddScaleCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<ScaleOptions>();
  Command scale =
      program.Subcommand("scale", "Set how many replicas a workload or a custom object keeps");
  options->targets.AddTo(scale, TargetOptions::Use::kChange);
  scale.Option("--replicas", options->replicas, "How many")
      .Placeholder("N")
      .Between(0, INT32_MAX)
      .Required();
  scale.Examples(R"(Examples:
  pinnace scale deployment web --replicas 5
  pinnace scale rc/legacy sts/db --replicas 0)");
  scale.OnRun([options, &globals] { return Scale(globals, *options); });
}

}  // namespace pinnace::cli
