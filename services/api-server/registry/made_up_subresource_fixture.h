#pragma once

#include <string>
#include <utility>
#include <vector>

#include "libs/kinds/built_in.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {

// A registry whose pods have the subresource "rename". It changes spec.hostname, which no ordinary
// update may do.
class MadeUpSubresourceFixture : public RegistryFixture {
 protected:
  static constexpr Subresource kRename{"rename"};

  MadeUpSubresourceFixture() { Restart({.catalog = &CatalogWithRename()}); }

 private:
  static void CopyHostname(const Message& body, Message& object, FieldErrors& errors) {
    const std::string& hostname = static_cast<const v1::Pod&>(body).spec().hostname();
    if (hostname.empty()) errors.Required(FieldPath("spec.hostname"));
    static_cast<v1::Pod&>(object).mutable_spec()->set_hostname(hostname);
  }

  static std::vector<KindVersion> VersionsWithRename() {
    const SubresourceRow rename = {.name = "rename",
                                   .verbs = {"get", "patch", "update"},
                                   .copy_fields = CopyHostname,
                                   .skips_validate_update = true};
    std::vector<KindVersion> versions;
    for (KindVersion served : BuiltInCatalog().built_in_versions()) {
      if (&served.kind == &kinds::kPod) {
        // The rows are in the order of their names, and "status" is the last.
        served.subresources.insert(served.subresources.end() - 1, rename);
      }
      versions.push_back(std::move(served));
    }
    return versions;
  }

  static const Catalog& CatalogWithRename() {
    static const auto* const catalog = new Catalog(VersionsWithRename());
    return *catalog;
  }
};

}  // namespace pinnace::api_server
