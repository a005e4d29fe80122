#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/text/json.h"
#include "tools/inspect/apply/applying.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/output.h"
#include "tools/pinnace/objects/targets.h"

namespace pinnace::cli {
namespace {

struct LabelOptions {
  TargetOptions targets;
  bool overwrite = false;
};

// Takes KEY=VALUE and KEY- out of `words`, and gives them as a merge patch has them.
boost::json::object TakeChanges(std::vector<std::string>& words) {
  boost::json::object changes;
  std::erase_if(words, [&](const std::string& word) {
    if (const size_t equals = word.find('='); equals != std::string::npos) {
      changes[word.substr(0, equals)] = word.substr(equals + 1);
    } else if (absl::EndsWith(word, "-")) {
      changes[word.substr(0, word.size() - 1)] = nullptr;
    } else {
      return false;
    }
    return true;
  });
  return changes;
}

absl::Status CheckNoneOverwritten(const Object& object, const boost::json::object& changes) {
  for (const auto& [key, value] : changes) {
    const std::optional<absl::string_view> old = object.labels().Find(View(key));
    if (old && value.is_string() && *old != View(value.get_string())) {
      return absl::InvalidArgumentError(absl::StrCat(TypedName(object.kind(), object.name()),
                                                     " already has ", View(key), "=", *old,
                                                     "; add --overwrite to change it"));
    }
  }
  return absl::OkStatus();
}

absl::Status Label(const GlobalOptions& globals, LabelOptions options) {
  const boost::json::object changes = TakeChanges(options.targets.words);
  if (changes.empty()) {
    return absl::InvalidArgumentError("give KEY=VALUE to set a label, or KEY- to remove one");
  }
  const absl::StatusOr<Found> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  SayNoneFound(*found);

  const std::string patch =
      WriteJson(boost::json::object{{"metadata", boost::json::object{{"labels", changes}}}});
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& object : found->objects) {
    if (absl::Status status = CheckNoneOverwritten(*object, changes);
        !status.ok() && !options.overwrite) {
      return status;
    }
    batch.writes.push_back({.kind = &object->kind(),
                            .key = object->key(),
                            .action = Write::Patch{.json = patch},
                            .field_manager = inspect::kFieldManager});
  }
  const auto results = found->cluster->Commit(std::move(batch));
  if (!results.ok()) return results.status();
  const bool only_removes =
      std::ranges::all_of(changes, [](const auto& change) { return change.value().is_null(); });
  absl::Status status = Report(found->objects, *results, only_removes ? "unlabeled" : "labeled");
  status.Update(JoinErrors(found->missing));
  return status;
}

}  // namespace

void AddLabelCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<LabelOptions>();
  Command label = program.Subcommand("label", "Set or remove labels");
  options->targets.AddTo(label, TargetOptions::Use::kChange);
  label.Flag("--overwrite", options->overwrite, "Change a label that is already set");
  label.Examples(R"(Examples:
  pinnace label node node-1 disk=ssd
  pinnace label pod web-x7k2p app=debug --overwrite     Take a pod out of its ReplicaSet
  pinnace label nodes --all disk-                       Remove a label)");
  label.OnRun([options, &globals] { return Label(globals, *options); });
}

}  // namespace pinnace::cli
