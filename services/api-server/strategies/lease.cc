#include <cstdint>
#include <optional>
#include <string>

#include "libs/object/wire.h"
#include "pinnace/v1/lease.pb.h"
#include "services/api-server/strategies/strategy.h"

namespace pinnace::api_server {
namespace {

// Returns the serialised Timestamp `stated` in its normal form, or nothing unless it is a valid
// time in whole microseconds.
std::optional<std::string> NormalMicroTime(absl::string_view stated) {
  using Timestamp = google::protobuf::Timestamp;
  constexpr uint64_t kStartOfYear9999 = 253'370'764'800;
  constexpr uint64_t kNanosPerSecond = 1'000'000'000;
  constexpr uint64_t kNanosPerMicrosecond = 1000;
  const uint64_t seconds = wire::Find(stated, {Timestamp::kSecondsFieldNumber}).varint;
  const uint64_t nanos = wire::Find(stated, {Timestamp::kNanosFieldNumber}).varint;
  if (seconds == 0 || seconds > kStartOfYear9999) return std::nullopt;
  if (nanos >= kNanosPerSecond || nanos % kNanosPerMicrosecond != 0) return std::nullopt;

  std::string normal;
  wire::AppendVarint(normal, Timestamp::kSecondsFieldNumber, seconds);
  if (nanos != 0) wire::AppendVarint(normal, Timestamp::kNanosFieldNumber, nanos);
  return normal;
}

// Returns the body that an agent sends to give `lease` that serialised spec. An agent does not
// repeat the metadata that only the server may set.
std::string HeartbeatBody(const Object& lease, absl::string_view spec) {
  constexpr int kSetByServer[] = {v1::ObjectMeta::kUidFieldNumber,
                                  v1::ObjectMeta::kCreationTimestampFieldNumber};
  std::string body;
  wire::AppendBytes(body, kMetadataField, wire::Without(lease.metadata_bytes(), kSetByServer));
  wire::AppendBytes(body, kSpecField, spec);
  return body;
}

// Heartbeats are nearly all the writes of a quiet cluster, so they are not decoded. A heartbeat is
// a body that names the stored version of the Lease, and differs from it only by a valid renewTime.
class LeaseKindStrategy final : public KindStrategy {
  std::optional<std::string> UpdateWithoutDecoding(const Object& lease,
                                                   absl::string_view body) const override {
    constexpr int kRenewTime[] = {kSpecField, v1::LeaseSpec::kRenewTimeFieldNumber};
    const std::optional<std::string> renew_time = NormalMicroTime(wire::Bytes(body, kRenewTime));
    if (!renew_time || lease.terminating()) return std::nullopt;

    std::string renewed = wire::Set(lease.bytes(), kRenewTime, *renew_time);
    if (body != HeartbeatBody(lease, wire::Bytes(renewed, {kSpecField}))) return std::nullopt;
    return renewed;
  }
};

}  // namespace

const KindStrategy& LeaseStrategy() {
  static const LeaseKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
