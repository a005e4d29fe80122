#include "tools/inspect/apply/applying.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/apply/dry_run.h"
#include "libs/object/errors.h"

namespace pinnace::inspect {
namespace {

// Returns the JSON to apply for `manifest`.
std::string ConfigurationOf(const Manifest& manifest) {
  Json json = manifest.json;
  // A Namespace with nothing but a name owns no field, so the server would count its second apply
  // as a change.
  if (manifest.kind == &kinds::kNamespace) json.as_object().emplace("spec", boost::json::object());
  // An exported manifest has the uid and managedFields of an object that may be gone by now, so
  // both are removed. The resourceVersion stays, and guards against overwriting a later change.
  boost::json::object& metadata = json.at("metadata").as_object();
  metadata.erase("uid");
  metadata.erase("managedFields");
  return WriteJson(json);
}

}  // namespace

void PutPrerequisitesFirst(std::vector<NamedManifest>& manifests) {
  std::ranges::stable_partition(manifests, [](const NamedManifest& named) {
    return IsPrerequisiteKind(*named.manifest.kind);
  });
}

WriteBatch ToApply(const std::vector<NamedManifest>& manifests, bool dry_run) {
  WriteBatch batch{.return_objects = false};
  for (const auto& [manifest, key] : manifests) {
    batch.writes.push_back({.kind = manifest.kind,
                            .key = key,
                            .action = Write::Apply{ConfigurationOf(manifest), /*force=*/true},
                            .dry_run = dry_run,
                            .field_manager = kFieldManager});
  }
  return batch;
}

std::vector<std::string> Refusals(const std::vector<NamedManifest>& manifests,
                                  const std::vector<WriteResult>& results) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < manifests.size(); ++i) {
    const Manifest& manifest = manifests[i].manifest;
    const absl::Status& status = results[i].status;
    const std::vector<FieldError> causes = DetailsOf(status).causes;
    if (LacksNamespace(status)) {
      lines.push_back(manifest.Explain(
          "metadata.namespace",
          absl::StrCat(status.message(), "; apply a Namespace of that name first, or with it")));
    } else if (causes.empty() && !status.ok()) {
      lines.push_back(absl::StrCat(manifest.Locate(), ": ", status.message()));
    }
    for (const FieldError& cause : causes) {
      lines.push_back(manifest.Explain(cause.field, cause.message));
    }
  }
  return lines;
}

}  // namespace pinnace::inspect
