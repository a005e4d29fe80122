#include "libs/views/events.h"

#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "pinnace/v1/event.pb.h"

namespace pinnace {
namespace {

absl::Time TimeAt(const Object& event, absl::Span<const int> path) {
  return FromTimestamp(
      Object::Parsed<google::protobuf::Timestamp>(wire::Bytes(event.bytes(), path)));
}

}  // namespace

absl::string_view InvolvedUidOf(const Object& event) {
  return wire::Bytes(event.bytes(),
                     {v1::Event::kInvolvedObjectFieldNumber, v1::ObjectReference::kUidFieldNumber});
}

absl::Time LastTimestampOf(const Object& event) {
  return TimeAt(event, {v1::Event::kLastTimestampFieldNumber});
}

absl::Time LastObservedTimeOf(const Object& event) {
  return TimeAt(event,
                {v1::Event::kSeriesFieldNumber, v1::EventSeries::kLastObservedTimeFieldNumber});
}

}  // namespace pinnace
