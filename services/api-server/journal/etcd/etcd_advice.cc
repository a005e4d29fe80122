#include "services/api-server/journal/etcd/etcd_advice.h"

#include <absl/strings/match.h>

namespace pinnace::api_server {
namespace {

struct KnownRefusal {
  absl::string_view words;  // Several refusals share a code, so only their words tell them apart.
  absl::string_view advice;
};

constexpr absl::string_view kAdviceOnSize =
    "a request has up to 1 MiB of objects, so set etcd's --max-request-bytes to at least its "
    "default of 1572864";
constexpr absl::string_view kAdviceOnLogin =
    "etcd has authentication on, so give --etcd-credentials a certificate whose common name is a "
    "user of etcd, and run etcd with --client-cert-auth";

constexpr KnownRefusal kKnownRefusals[] = {
    {"database space exceeded",
     "etcd is full, so raise its --quota-backend-bytes or run `etcdctl defrag`, and then run "
     "`etcdctl alarm disarm`"},
    {"permission denied",
     "grant the user that the certificate of --etcd-credentials names a role with readwrite on "
     "the cluster's prefix"},
    {"user name is empty", kAdviceOnLogin},
    {"authentication failed", kAdviceOnLogin},
    {"invalid auth token", kAdviceOnLogin},
    {"request is too large", kAdviceOnSize},
    {"larger than max", kAdviceOnSize},
    {"too many operations", "set etcd's --max-txn-ops to at least its default of 128"},
    {"too many requests", "etcd is overloaded, so give it a faster disk or less other work"},
    {"corrupt cluster",
     "etcd has found a member's data corrupt, so replace the member that `etcdctl alarm list` "
     "names, and then run `etcdctl alarm disarm`"},
};

}  // namespace

absl::string_view EtcdAdvice(absl::string_view method, const absl::Status& error) {
  if (method == "Compact" && absl::IsPermissionDenied(error)) {
    return "only etcd's root role may compact, so grant it to the api-server's user, or run etcd "
           "with --auto-compaction-retention=5m";
  }
  for (const KnownRefusal& known : kKnownRefusals) {
    if (absl::StrContains(error.message(), known.words)) return known.advice;
  }
  if (absl::IsUnimplemented(error)) return "check that --store names etcd 3.4 or later";
  return "";
}

}  // namespace pinnace::api_server
