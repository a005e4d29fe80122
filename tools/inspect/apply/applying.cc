#include "tools/inspect/apply/applying.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/apply/dry_run.h"
#include "libs/apply/rehearsal.h"
#include "libs/base/text.h"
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

// Returns the fields that `refusal` is about. Server-side apply names none when a custom object
// does not fit its schema, as with a string in place of a number. The kind's validation does.
std::vector<FieldError> CausesOfRefusal(const NamedManifest& named, const absl::Status& refusal) {
  ErrorDetails details = DetailsOf(refusal);
  constexpr int kInternalServerError = 500;
  if (named.manifest.custom == nullptr || details.http_code != kInternalServerError) {
    return std::move(details.causes);
  }
  std::vector<FieldError> causes = DetailsOf(ValidateAsNew(named.manifest, named.key)).causes;
  // What else is wrong may be right once the manifest is merged into a stored object.
  std::erase_if(causes, [](const FieldError& cause) {
    return !IsOneOf(cause.reason, {"FieldValueTypeInvalid", "FieldValueDuplicate"});
  });
  return causes;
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
                            .field_manager = kFieldManager,
                            .version = manifest.version});
  }
  return batch;
}

absl::StatusOr<std::vector<WriteResult>> ApplyInOrder(const std::vector<NamedManifest>& manifests,
                                                      Committer commit) {
  WriteBatch first = ToApply(manifests, /*dry_run=*/false);
  const size_t count = CountWritesOfFirstBatch(first.writes);
  if (count == 0) return commit(std::move(first));
  WriteBatch second{.return_objects = false};
  std::ranges::move(absl::MakeSpan(first.writes).subspan(count), std::back_inserter(second.writes));
  first.writes.resize(count);

  absl::StatusOr<std::vector<WriteResult>> results = commit(std::move(first));
  if (!results.ok()) return results;
  absl::StatusOr<std::vector<WriteResult>> later = commit(std::move(second));
  if (!later.ok()) return later;
  std::ranges::move(*later, std::back_inserter(*results));
  return results;
}

std::vector<std::string> Refusals(const std::vector<NamedManifest>& manifests,
                                  const std::vector<WriteResult>& results) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < manifests.size(); ++i) {
    const Manifest& manifest = manifests[i].manifest;
    const absl::Status& status = results[i].status;
    const std::vector<FieldError> causes = CausesOfRefusal(manifests[i], status);
    if (LacksNamespace(status)) {
      lines.push_back(manifest.Explain(
          "metadata.namespace",
          absl::StrCat(status.message(), "; apply a Namespace of that name first, or with it")));
    } else if (causes.empty() && !status.ok()) {
      lines.push_back(absl::StrCat(manifest.Locate(), ": ", status.message()));
    }
    for (const FieldError& cause : causes) lines.push_back(manifest.ExplainCause(cause));
  }
  return lines;
}

}  // namespace pinnace::inspect
