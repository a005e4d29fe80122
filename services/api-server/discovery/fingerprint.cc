#include "services/api-server/discovery/fingerprint.h"

#include <string_view>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <openssl/sha.h>

#include "embedded/pinnace_descriptors.h"
#include "libs/base/version.h"

namespace pinnace::api_server {
namespace {

std::string DescribeProgram() {
  const std::string_view protos = EmbeddedDescriptors("descriptors.binpb");
  return absl::StrCat(kVersion, " ", Sha256({protos.data(), protos.size()}));
}

void AppendSources(const ApiGroupVersion& group_version, std::string& sources) {
  absl::StrAppend(&sources, "\n", group_version.Path());
  for (const ApiResource& resource : group_version.resources) {
    absl::StrAppend(&sources, " ", resource.plural);
    if (resource.body.custom == nullptr) continue;
    // The generation would not do. It misses the accepted names, and a restore takes it back.
    const Object& definition = *resource.body.custom->custom->definition;
    absl::StrAppend(&sources, ":", definition.uid(), ":", definition.revision());
  }
}

std::string FingerprintOfSources(absl::string_view sources) {
  static const auto* const program = new std::string(DescribeProgram());
  return absl::BytesToHexString(Sha256(absl::StrCat(*program, sources)));
}

}  // namespace

std::string FingerprintOf(const ApiGroupVersion& group_version) {
  std::string sources;
  AppendSources(group_version, sources);
  return FingerprintOfSources(sources);
}

std::string FingerprintOf(absl::Span<const ApiGroup> groups) {
  std::string sources;
  for (const ApiGroup& group : groups) {
    for (const ApiGroupVersion& group_version : group.versions) {
      AppendSources(group_version, sources);
    }
  }
  return FingerprintOfSources(sources);
}

std::string Sha256(absl::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

}  // namespace pinnace::api_server
