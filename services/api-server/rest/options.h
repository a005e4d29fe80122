#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/client.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/https/message.h"
#include "services/api-server/rest/route.h"

// Reads the options of each verb. An option that cannot be parsed is a 400. An option that is
// parsed but not allowed is a 422 about ListOptions, CreateOptions and so on.
namespace pinnace::api_server::rest {

// Returns the option `name`, or an empty string if it is absent.
absl::string_view TextOption(const HttpFields& query, absl::string_view name);
// Returns the option `name`, or 0 if it is absent.
absl::StatusOr<int64_t> IntegerOption(const HttpFields& query, absl::string_view name);

// Returns whether the flag `name` is on, or nothing if it is absent. Any value but "0" and "false"
// turns a flag on.
std::optional<bool> FlagOption(const HttpFields& query, absl::string_view name);
// Whether the flag `name` is present and on.
bool IsFlagOn(const HttpFields& query, absl::string_view name);

// Returns ?resourceVersion, or 0 if any revision will do.
absl::StatusOr<Revision> RevisionOption(const HttpFields& query);

struct ListOptions {
  ListRequest request;
  Revision revision = 0;  // The list must be at least this new.
  bool exact = false;     // Whether the list must show `revision` itself, and no later one.
};
absl::StatusOr<ListOptions> ReadListOptions(const Route& route, const HttpFields& query);

struct WatchOptions {
  std::vector<Selection> selections;  // The objects to watch.
  // With `initial_events`, the state that is sent first must be at least this new. Otherwise the
  // watch reports the changes after this revision, or from now on if it is 0.
  Revision revision = 0;
  bool initial_events = false;
  bool bookmarks = false;
  int64_t timeout_seconds = 0;  // 0 means no timeout.
};
absl::StatusOr<WatchOptions> ReadWatchOptions(const Route& route, const HttpFields& query);

inline constexpr absl::string_view kApplyMediaType = "application/apply-patch+yaml";

// Returns a write to the route's object that has the dryRun, fieldManager and fieldValidation of
// the request, and as yet no action.
absl::StatusOr<Write> ReadWriteOptions(const Route& route, const HttpRequest& request);

// Returns the DeleteOptions of a request that has no body, and so gives them in its query.
absl::StatusOr<v1::DeleteOptions> DeleteOptionsInQuery(const HttpFields& query);
// Returns the write that deletes the route's object. A dryRun counts in `options` and in `query`.
absl::StatusOr<Write> DeletionFor(const Route& route, const v1::DeleteOptions& options,
                                  const HttpFields& query);

}  // namespace pinnace::api_server::rest
