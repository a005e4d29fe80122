#pragma once

#include <vector>

#include "libs/client/write.h"
#include "services/api-server/store/store.h"

// The objects that every cluster has: the four system namespaces, the Service "kubernetes" in
// "default", the two system PriorityClasses, and a ServiceAccount "default" in each namespace. One
// that is deleted is made again.
namespace pinnace::api_server {

// Writes that create whichever are missing. It looks at every namespace.
std::vector<Write> MissingBuiltIns(const Store& store);

// The same, for only those that `changes` may have left missing.
std::vector<Write> MissingBuiltIns(const Store& store, const std::vector<Change>& changes);

}  // namespace pinnace::api_server
