#include "services/api-server/journal/etcd/etcd_advice.h"

#include <string>

#include <gmock/gmock.h>

namespace pinnace::api_server {
namespace {

TEST(EtcdAdviceTest, FitsTheRefusal) {
  const struct {
    std::string method;
    absl::Status error;
    std::string want;
  } cases[] = {
      {"Txn", absl::ResourceExhaustedError("etcdserver: mvcc: database space exceeded"),
       "--quota-backend-bytes"},
      {"Txn", absl::PermissionDeniedError("etcdserver: permission denied"), "readwrite"},
      {"Compact", absl::PermissionDeniedError("etcdserver: permission denied"), "root role"},
      {"Range", absl::InvalidArgumentError("etcdserver: user name is empty"), "common name"},
      {"Txn", absl::InvalidArgumentError("etcdserver: request is too large"),
       "--max-request-bytes"},
      {"Txn", absl::ResourceExhaustedError("grpc: received message larger than max (9 vs. 8)"),
       "--max-request-bytes"},
      {"Txn", absl::InvalidArgumentError("etcdserver: too many operations in txn request"),
       "--max-txn-ops"},
      {"Txn", absl::ResourceExhaustedError("etcdserver: too many requests"), "overloaded"},
      {"Txn", absl::DataLossError("etcdserver: corrupt cluster"), "replace the member"},
      {"Range", absl::UnimplementedError("unknown service etcdserverpb.KV"), "--store"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.error.ToString());
    EXPECT_THAT(std::string(EtcdAdvice(c.method, c.error)), testing::HasSubstr(c.want));
  }
  EXPECT_EQ(EtcdAdvice("Txn", absl::UnavailableError("etcdserver: no leader")), "");
}

}  // namespace
}  // namespace pinnace::api_server
