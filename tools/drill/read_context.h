#pragma once

#include <set>

#include "tools/drill/drill_file.h"

namespace pinnace::drill {

// What the parts of the reader share while they go through one file. Each `path` is that of a
// field, as in "steps[2].within". A function that finds a mistake notes it, and returns what it
// can.
struct ReadContext {
  void Fail(const std::string& path, absl::string_view complaint);

  // From 0 to a day.
  absl::Duration ReadDuration(const std::string& text, const std::string& path);
  std::vector<inspect::NamedManifest> ReadFiles(const std::string& named, const std::string& path);
  // From now on, steps may name these.
  void Declare(const std::vector<inspect::NamedManifest>& manifests);
  // KIND/NAME, which the drill must have made by now. The kind is null after a mistake.
  inspect::ObjectRef ReadRef(const std::string& text, const std::string& ns,
                             const std::string& path);
  Subject ReadSelector(const std::string& text, const std::string& ns, const std::string& path);
  // At the end: each selector that was read must match some pod that the drill can make.
  void CheckSelectors();

  const Manifest& document;
  const ManifestSource& source;
  ObjectTable nodes;
  std::set<inspect::ObjectRef> declared;
  std::vector<std::pair<std::string, StringMap>> pod_labels;  // With their namespace.
  std::vector<std::pair<std::string, Subject>> selectors;     // With their path.
  std::vector<std::string> errors;
};

}  // namespace pinnace::drill
