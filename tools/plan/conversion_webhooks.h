#pragma once

#include <string>
#include <vector>

#include "libs/views/definitions.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/inspect/dump/dump.h"

// A copy calls no webhook. It converts the objects of every custom kind by changing only their
// apiVersion, and the user is told for which kinds that is not what the cluster does.
namespace pinnace::plan {

// Each of these makes a definition, as it is stored or as it is applied, do without its webhook.
void DropConversionWebhook(CustomResourceDefinition& definition);
// Fails if the definition is not valid as it was written, since the copy can no longer tell.
absl::Status DropConversionWebhook(Manifest& manifest);

// Returns a warning that names the definitions with a webhook, in the dump or among the manifests.
// Returns none if there is no such definition.
std::vector<std::string> WarnOfSkippedWebhooks(
    const inspect::Dump& dump, const std::vector<inspect::NamedManifest>& manifests);

}  // namespace pinnace::plan
