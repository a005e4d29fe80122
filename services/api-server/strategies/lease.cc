#include "services/api-server/registry/lease_renewal.h"

#include "libs/object/wire.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace::api_server {

std::optional<std::string> RenewedLease(const Object& lease, absl::string_view body) {
  using Timestamp = google::protobuf::Timestamp;
  constexpr int kRenewTime[] = {kSpecField, v1::LeaseSpec::kRenewTimeFieldNumber};
  constexpr uint64_t kYear9999 = 253'370'764'800;
  const absl::string_view stated = wire::Bytes(body, kRenewTime);
  const uint64_t seconds = wire::Find(stated, {Timestamp::kSecondsFieldNumber}).varint;
  const uint64_t nanos = wire::Find(stated, {Timestamp::kNanosFieldNumber}).varint;
  if (seconds == 0 || seconds > kYear9999 || nanos >= 1'000'000'000 || nanos % 1000 != 0) {
    return std::nullopt;
  }
  std::string time;
  wire::AppendVarint(time, Timestamp::kSecondsFieldNumber, seconds);
  if (nanos != 0) wire::AppendVarint(time, Timestamp::kNanosFieldNumber, nanos);

  std::string renewed = wire::Set(lease.bytes(), kRenewTime, time);
  // An agent does not repeat what only the server may set.
  std::string expected;
  wire::AppendBytes(
      expected, kMetadataField,
      wire::Without(lease.metadata_bytes(), {v1::ObjectMeta::kUidFieldNumber,
                                             v1::ObjectMeta::kCreationTimestampFieldNumber}));
  wire::AppendBytes(expected, kSpecField, wire::Bytes(renewed, {kSpecField}));
  return body == expected && !lease.terminating() ? std::optional(std::move(renewed))
                                                  : std::nullopt;
}

}  // namespace pinnace::api_server
