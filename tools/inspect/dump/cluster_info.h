#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace::inspect {

// `kubectl cluster-info dump` prints lists of objects, with each container's log between them:
//
//   ==== START logs for container app of pod default/web-x7k2p ====
//   anything at all
//   ==== END logs for container app of pod default/web-x7k2p ====
//
// RemoveLogs() takes the logs out of `text`, and returns whether there were any. The logs' lines
// are left empty, so that the other lines keep their numbers. A text in UTF-16 becomes UTF-8. A log
// with no end is an error, since the objects that came after it are missing. `source` names the
// text in that error.
absl::StatusOr<bool> RemoveLogs(std::string& text, absl::string_view source);

}  // namespace pinnace::inspect
