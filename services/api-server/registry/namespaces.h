#pragma once

#include "services/api-server/registry/kind_policy.h"

// What is particular to namespaces. Deleting one only makes it Terminating; it goes once the
// controller has emptied it and taken its finalizer out of spec.finalizers.
namespace pinnace::api_server {

const KindPolicy& NamespacePolicy();

// Refuses a new object whose namespace is missing or terminating.
absl::Status CheckNamespaceIsOpen(const WriteContext& context);

}  // namespace pinnace::api_server
