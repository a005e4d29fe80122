#pragma once

#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "services/api-server/rest/call.h"
#include "services/api-server/rest/options.h"

// The handlers of REST requests, by the file that has them. A Serve function runs on the HTTP
// thread. It either returns an error, with which its caller fails the call, or returns OK and sees
// to it that the call is answered, now or later.
namespace pinnace::api_server::rest {

// reads.cc
absl::Status ServeGet(const CallPtr& call);
absl::Status ServeList(const CallPtr& call);
// Reads the page that `options` ask for, however many bytes it has, and runs `then` on the HTTP
// thread. If the list fails, the call fails and `then` does not run.
using AfterList = absl::AnyInvocable<void(const CallPtr&, CountedPage)>;
void ListObjects(const CallPtr& call, const ListOptions& options, AfterList then);

// watch.cc
absl::Status ServeWatch(const CallPtr& call);

// writes.cc
absl::Status ServeCreateOrUpdate(const CallPtr& call);
absl::Status ServePatch(const CallPtr& call);
absl::Status ServeBind(const CallPtr& call);
absl::Status ServeEvict(const CallPtr& call);
absl::Status ServeDelete(const CallPtr& call);
absl::Status ServeDeleteCollection(const CallPtr& call);

// containers.cc
absl::Status ServeLog(const CallPtr& call);
// Serves exec, attach and portforward, which upgrade the connection to SPDY or a WebSocket.
absl::Status ServeUpgrade(const CallPtr& call);

// The requests below are not about a stored resource, so their calls have no route.

// dashboard.cc
// Streams every kind that the dashboard shows in one watch, because a browser opens only six
// connections to a server.
absl::Status ServeDashboardWatch(const CallPtr& call);
// Answers with the scheduler's explanation of ?namespace=NAMESPACE&pod=NAME, or with the
// explanation of the workload ?namespace=NAMESPACE&kind=KIND&name=NAME.
absl::Status ServeDashboardExplain(const CallPtr& call);

// health.cc
// Whether `path` is /healthz, /livez or /readyz, or a single check beneath one of them.
bool IsHealthPath(const std::vector<std::string>& path);
absl::Status ServeHealth(const CallPtr& call);

// orphans.cc
// Whether `path` is /api/v1/nodes/NODE/proxy/orphans, or one orphan beneath it by its uid.
bool IsOrphansPath(const std::vector<std::string>& path);
// Relays the request to the node's agent.
absl::Status ServeOrphans(const CallPtr& call);

// self_reviews.cc
// Whether `path` is that of a review in which a caller asks about its own identity or rights.
bool IsReviewPath(const std::vector<std::string>& path);
absl::Status ServeReview(const CallPtr& call);

}  // namespace pinnace::api_server::rest
