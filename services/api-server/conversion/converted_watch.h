#pragma once

#include <memory>
#include <vector>

#include <absl/functional/function_ref.h>

#include "services/api-server/conversion/converter.h"
#include "services/api-server/conversion/versioned_selection.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

using OpenWatch = absl::FunctionRef<std::unique_ptr<WatchStream>(WatchHandler)>;

// Opens a watch whose events of the kinds of `selections` are converted, and selected by their
// content, before `handler` gets them. Each batch is shown by the definitions that `catalog` has at
// the time, which must outlive the watch's handlers. If a webhook fails, the watch ends with that
// error.
std::unique_ptr<WatchStream> WatchConverted(Converter& converter, Worker& worker,
                                            const Catalog& catalog,
                                            std::vector<VersionedSelection> selections,
                                            WatchHandler handler, OpenWatch open);

}  // namespace pinnace::api_server
