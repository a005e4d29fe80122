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

// The options of each verb. One that cannot be read is a 400; one that is read but not allowed is a
// 422 about ListOptions, CreateOptions and so on.
namespace pinnace::api_server::rest {

// Empty, or 0, if it is absent.
absl::string_view TextOption(const HttpFields& query, absl::string_view name);
absl::StatusOr<int64_t> IntegerOption(const HttpFields& query, absl::string_view name);

// A flag is on if it is present and neither "0" nor "false".
std::optional<bool> FlagOption(const HttpFields& query, absl::string_view name);

// ?resourceVersion, or 0 if any will do.
absl::StatusOr<Revision> RevisionOption(const HttpFields& query);

struct ListOptions {
  ListRequest request;
  Revision revision = 0;
  bool exact = false;  // The list is of `revision` itself, and not of that or a later one.
};
absl::StatusOr<ListOptions> ReadListOptions(const Route& route, const HttpFields& query);

struct WatchOptions {
  // The objects to watch. Bookmarks have the kind of the last selection.
  std::vector<Selection> selections;
  // With `initial_events`, the state is at least this new. Without, the changes after this are
  // reported, or those from now on if it is 0.
  Revision revision = 0;
  bool initial_events = false;
  bool bookmarks = false;
  int64_t timeout_seconds = 0;  // 0 for none.
};
absl::StatusOr<WatchOptions> ReadWatchOptions(const Route& route, const HttpFields& query);

inline constexpr absl::string_view kApplyMediaType = "application/apply-patch+yaml";

// A write to the route's object with dryRun, fieldManager and fieldValidation, but no action yet.
absl::StatusOr<Write> ReadWriteOptions(const Route& route, const HttpRequest& request);

// For a delete without a body.
absl::StatusOr<v1::DeleteOptions> DeleteOptionsInQuery(const HttpFields& query);
// The deletion of the route's object. A dryRun in the query counts too.
absl::StatusOr<Write> DeletionFor(const Route& route, const v1::DeleteOptions& options,
                                  const HttpFields& query);

// As Write::if_revision. Text that is no revision gives one that no object has.
Revision RevisionPrecondition(absl::string_view resource_version);

}  // namespace pinnace::api_server::rest
