#pragma once

#include "libs/catalog/catalog.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/custom_object.pb.h"

// Makes the definitions and custom objects of a file into what a cluster could have stored. The
// cluster may be of another version, so schemas and rules are not validated.
namespace pinnace::inspect {

// Returns false if `definition` lacks the names or the versions that any kind must have. Otherwise
// establishes it, unless it has the conditions that its cluster gave it.
bool EstablishDumped(CustomResourceDefinition& definition);

// Returns the object with its plural, namespace and defaults. Returns null if it has no name, or if
// `catalog` lacks its kind.
ObjectPtr CompleteDumped(v1::CustomObject object, const Catalog& catalog);

}  // namespace pinnace::inspect
