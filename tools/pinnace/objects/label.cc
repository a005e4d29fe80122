#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/text/json.h"
#include "tools/pinnace/objects/commands.h"
#include "tools/pinnace/objects/targets.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct LabelOptions {
  TargetOptions targets;
  bool overwrite = false;
};

// Removes the words KEY=VALUE and KEY- from `words`, and returns them as the labels of a merge
// patch, in which null removes a label.
boost::json::object TakeChanges(std::vector<std::string>& words) {
  boost::json::object changes;
  std::vector<std::string> other_words;
  for (const std::string& word : words) {
    if (const size_t equals = word.find('='); equals != std::string::npos) {
      changes[word.substr(0, equals)] = word.substr(equals + 1);
    } else if (absl::EndsWith(word, "-")) {
      changes[word.substr(0, word.size() - 1)] = nullptr;
    } else {
      other_words.push_back(word);
    }
  }
  words = std::move(other_words);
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
  const absl::StatusOr<FoundObjects> found = FindObjects(globals, options.targets);
  if (!found.ok()) return found.status();
  PrintIfNoneFound(*found);

  const std::string patch =
      WriteJson(boost::json::object{{"metadata", boost::json::object{{"labels", changes}}}});
  WriteBatch batch{.return_objects = false};
  for (const ObjectPtr& object : found->objects) {
    if (!options.overwrite) {
      if (absl::Status status = CheckNoneOverwritten(*object, changes); !status.ok()) return status;
    }
    batch.writes.push_back(found->WriteTo(*object, Write::Patch{.json = patch}));
  }
  const absl::StatusOr<std::vector<WriteResult>> results =
      found->connection().Commit(std::move(batch));
  if (!results.ok()) return results.status();
  const bool only_removes =
      absl::c_all_of(changes, [](const auto& change) { return change.value().is_null(); });
  absl::Status status =
      PrintWriteResults(found->objects, *results, only_removes ? "unlabeled" : "labeled");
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
