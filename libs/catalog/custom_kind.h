#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/kind_version.h"
#include "libs/catalog/webhook_client_config.h"
#include "libs/object/object.h"

namespace pinnace {

// The webhook that converts between the versions of a custom kind.
struct ConversionWebhook {
  WebhookClientConfig client_config;
  std::string review_version;  // The version of the ConversionReview that it takes: "v1".
};

// A custom kind, as one revision of its CustomResourceDefinition has it served. ServeDefinition()
// in libs/kinds/custom makes one. It never changes once it is shared, so any thread may read it.
struct CustomKind : std::enable_shared_from_this<CustomKind> {
  CustomKind(const Kind& defined, ObjectPtr its_definition)
      : kind(defined), definition(std::move(its_definition)) {}
  CustomKind(const CustomKind&) = delete;
  CustomKind& operator=(const CustomKind&) = delete;

  // Returns the version with this name, such as "v1", served or not. Returns null if there is none.
  const KindVersion* FindVersion(absl::string_view version) const;
  // Returns the version in which `object` is written, or null if the definition no longer has it.
  const KindVersion* FindVersionOf(const Object& object) const;
  // Returns the first version that is served, or the storage version if none is.
  const KindVersion& preferred_version() const;

  const Kind& kind;
  const ObjectPtr definition;
  std::vector<std::unique_ptr<const KindRules>> rules;  // What `versions` refer to.
  std::vector<KindVersion> versions;                    // In the order of VersionPrecedes().
  const KindVersion* storage_version = nullptr;         // One of `versions`.
  // Without a webhook, a conversion only changes an object's apiVersion.
  std::optional<ConversionWebhook> webhook;
};
using SharedCustomKind = std::shared_ptr<const CustomKind>;

// Whether clients should prefer the version `a` to `b`. The order is v2, v1, v2beta1, v1beta2,
// v1beta1, v1alpha1, and then any other names, alphabetically.
bool VersionPrecedes(absl::string_view a, absl::string_view b);

}  // namespace pinnace
