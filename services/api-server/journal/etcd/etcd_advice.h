#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace pinnace::api_server {

// Returns what the user can do about an error that etcd gave for `method` ("Txn", "Range" or
// "Compact"), or an empty string if etcd did not refuse the call, as when it could not be reached.
absl::string_view EtcdAdvice(absl::string_view method, const absl::Status& error);

}  // namespace pinnace::api_server
