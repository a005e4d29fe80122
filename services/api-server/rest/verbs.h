#pragma once

#include <absl/status/status.h>

#include "services/api-server/rest/call.h"

// Each of these either returns an error, or sees to it that the call is answered.
namespace pinnace::api_server::rest {

absl::Status ServeGet(const CallPtr& call);
absl::Status ServeList(const CallPtr& call);

absl::Status ServeWatch(const CallPtr& call);
// All that the dashboard shows, in one stream, as a browser allows only six connections.
absl::Status ServeDashboardWatch(const CallPtr& call);
// The scheduler's explanation of ?namespace=NAMESPACE&pod=NAME.
absl::Status ServeDashboardExplain(const CallPtr& call);

absl::Status ServeCreateOrUpdate(const CallPtr& call);
absl::Status ServePatch(const CallPtr& call);
absl::Status ServeBind(const CallPtr& call);
absl::Status ServeEvict(const CallPtr& call);
absl::Status ServeDelete(const CallPtr& call);
absl::Status ServeDeleteCollection(const CallPtr& call);

absl::Status ServeLog(const CallPtr& call);
absl::Status ServeUpgrade(const CallPtr& call);  // exec, attach and portforward.

// /healthz, /livez and /readyz, and their single checks. These have no route.
bool IsHealthPath(const std::vector<std::string>& path);
absl::Status ServeHealth(const CallPtr& call);

// /api/v1/nodes/NODE/proxy/orphans, and one of them by its uid. The node's agent answers.
bool IsOrphansPath(const std::vector<std::string>& path);
absl::Status ServeOrphans(const CallPtr& call);

// A caller's questions about itself. These have no route either.
bool IsReviewPath(const std::vector<std::string>& path);
absl::Status ServeReview(const CallPtr& call);

}  // namespace pinnace::api_server::rest
