#pragma once

#include <set>
#include <string>
#include <vector>

#include "libs/kinds/built_in.h"
#include "tools/drill/drill_file.h"

namespace pinnace::drill {

// What the parts of the reader share while they go through one drill file. Each `path` is the path
// of a field, as in "steps[2].within". A function that finds a mistake notes it in `errors`, and
// returns what it can.
struct ReadContext {
  // The labels of a pod or of a pod template.
  struct PodLabels {
    std::string ns;
    StringMap labels;
  };
  struct SelectorUse {
    std::string path;
    Subject subject;
  };

  // Notes a mistake in the field at `path`.
  void Fail(const std::string& path, absl::string_view complaint);

  // Reads a length of time from 0 to a day.
  absl::Duration ReadDuration(const std::string& text, const std::string& path);
  // Reads the manifests in the file or folder whose name is `named`.
  std::vector<Manifest> ReadFiles(const std::string& named, const std::string& path);
  // Declares the manifests' objects and the kinds that they define, so that later steps may name
  // them. Returns the manifests in the order in which to apply them.
  std::vector<inspect::NamedManifest> Declare(std::vector<Manifest> manifests);
  // Reads KIND/NAME, which must have been declared. After a mistake, the result's kind is null.
  inspect::ObjectRef ReadRef(const std::string& text, const std::string& ns,
                             const std::string& path);
  // Reads a selector of pods, and keeps it for CheckSelectors().
  Subject ReadSelector(const std::string& text, const std::string& ns, const std::string& path);
  // Checks that each selector matches some pod that the drill can make. Call this last.
  void CheckSelectors();

  const Manifest& document;  // The Drill.
  const ManifestSource& source;
  Catalog catalog = BuiltInCatalog();  // Has the kinds that the drill has defined so far.
  ObjectTable nodes;
  std::set<inspect::ObjectRef> declared;
  std::vector<PodLabels> pod_labels;  // The labels of the declared pods and templates.
  std::vector<SelectorUse> selectors;
  std::vector<std::string> errors;
};

}  // namespace pinnace::drill
