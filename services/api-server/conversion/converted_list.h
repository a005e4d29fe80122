#pragma once

#include <absl/functional/any_invocable.h>

#include "services/api-server/conversion/converter.h"
#include "services/api-server/conversion/versioned_selection.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

// Returns a page of objects as they are stored.
using ListStored = absl::AnyInvocable<absl::StatusOr<CountedPage>(const ListRequest&)>;

// Replies with one page of a custom kind, in the selection's version. If selecting by content
// leaves the page short of the request's limit, it is filled from the pages that follow.
void ListConverted(Converter& converter, Worker& worker, VersionedSelection selection,
                   ListRequest request, ListStored list, Reply<CountedPage> reply);

}  // namespace pinnace::api_server
