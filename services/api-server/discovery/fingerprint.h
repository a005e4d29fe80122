#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "services/api-server/discovery/api_groups.h"

// A fingerprint stands for all that the documents about some resources are made from: the program,
// and the revisions of the CustomResourceDefinitions. It is their ETag, and the hash in their URLs.
// It takes no schema to compute, so a document is built only for a client that does not have it.
namespace pinnace::api_server {

// Each of these returns hexadecimal digits.
std::string FingerprintOf(const ApiGroupVersion& group_version);
std::string FingerprintOf(absl::Span<const ApiGroup> groups);

// Returns the 32 bytes of a SHA-256 digest.
std::string Sha256(absl::string_view text);

}  // namespace pinnace::api_server
