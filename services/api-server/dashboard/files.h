#pragma once

#include <optional>

#include "services/api-server/https/message.h"

namespace pinnace::api_server {

// Returns the response if `request` asks for one of the files of web/, under /ui/, and otherwise
// nothing. The files hold nothing of the cluster, so anyone may have them: the page asks for the
// token, and sends it like any client.
std::optional<HttpResponse> DashboardFile(const HttpRequest& request);

}  // namespace pinnace::api_server
