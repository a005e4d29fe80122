#include "libs/client/event_recorder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/event.pb.h"

namespace pinnace {
namespace {

constexpr size_t kRememberedObjects = 2048;
constexpr double kBurst = 25;
constexpr absl::Duration kRefillInterval = absl::Minutes(5);
constexpr size_t kMessagesBeforeCombining = 10;
constexpr size_t kMaxMessageBytes = 4096;

// One Event object, and the occurrences that it stands for.
struct Series {
  std::string reason;
  std::string message;  // Empty for the event that combines messages.
  std::string name;     // Empty until the Event is first written.
  absl::Time first;     // When the Event was first written.
  int count = 0;
};

// Returns the series that an occurrence counts towards, and adds it to `known` if it is new.
Series& SeriesFor(std::vector<Series>& known, absl::string_view reason, absl::string_view message) {
  size_t same_reason = 0;
  for (Series& series : known) {
    if (series.reason != reason) continue;
    if (series.message == message || series.message.empty()) return series;
    ++same_reason;
  }
  if (same_reason + 1 >= kMessagesBeforeCombining) message = {};
  return known.emplace_back(Series{std::string(reason), std::string(message)});
}

// Returns the name of an event: its object's name, cut so that the whole is valid, and a timestamp.
std::string EventName(absl::string_view object_name, int64_t stamp) {
  constexpr size_t kMaxStemBytes = 230;
  absl::string_view stem = object_name.substr(0, kMaxStemBytes);
  stem = stem.substr(0, stem.find_last_not_of(".-") + 1);
  return absl::StrCat(stem, ".", absl::Hex(stamp));
}

void FillReference(const Object& object, v1::ObjectReference& reference) {
  reference.set_api_version(object.ApiVersion());
  reference.set_kind(std::string(object.kind().name));
  reference.set_namespace_(std::string(object.ns()));
  reference.set_name(std::string(object.name()));
  reference.set_uid(std::string(object.uid()));
  reference.set_resource_version(absl::StrCat(object.revision()));
}

}  // namespace

// The events of one type about one object.
struct EventRecorder::History {
  // A token bucket: each event that is written takes one token, and each kRefillInterval adds one.
  double tokens = kBurst;
  absl::Time last_recorded;
  std::vector<Series> series;
};

EventRecorder::EventRecorder(Environment env, Writer& writer, std::string component,
                             std::string host)
    : env_(env), writer_(writer), component_(std::move(component)), host_(std::move(host)) {}

EventRecorder::~EventRecorder() = default;

void EventRecorder::Normal(const Object& about, absl::string_view reason,
                           absl::string_view message) {
  Record(about, "Normal", reason, message);
}

void EventRecorder::Warning(const Object& about, absl::string_view reason,
                            absl::string_view message) {
  Record(about, "Warning", reason, message);
}

void EventRecorder::Record(const Object& about, absl::string_view type, absl::string_view reason,
                           absl::string_view message) {
  const absl::Time now = env_.clock.Now();
  message = Truncate(message, kMaxMessageBytes);
  History& history = HistoryOf(about, type);
  const absl::Duration idle = std::max(now - history.last_recorded, absl::ZeroDuration());
  history.last_recorded = now;
  history.tokens = std::min(kBurst, history.tokens + absl::FDivDuration(idle, kRefillInterval));
  if (idle > 2 * kRefillInterval) history.series.clear();
  Series& series = SeriesFor(history.series, reason, message);
  ++series.count;
  if (history.tokens < 1) return;
  --history.tokens;

  const bool is_new = series.name.empty();
  if (is_new) {
    last_stamp_ = std::max(last_stamp_ + 1, absl::ToUnixNanos(now));
    series.name = EventName(about.name(), last_stamp_);
    series.first = now;
  }
  v1::Event event;
  event.mutable_metadata()->set_name(series.name);
  event.mutable_metadata()->set_namespace_(about.ns().empty() ? kDefaultNamespace
                                                              : std::string(about.ns()));
  FillReference(about, *event.mutable_involved_object());
  event.set_type(std::string(type));
  event.set_reason(series.reason);
  const bool is_combined = series.message != message;
  event.set_message(absl::StrCat(is_combined ? "(combined from similar events): " : "", message));
  event.set_count(series.count);
  *event.mutable_first_timestamp() = ToTimestamp(series.first);
  *event.mutable_last_timestamp() = ToTimestamp(now);
  event.mutable_source()->set_component(component_);
  event.mutable_source()->set_host(host_);
  event.set_reporting_component(component_);
  event.set_reporting_instance(host_);
  // An update makes the event anew if it has expired.
  writer_.Submit(is_new ? Write::ToCreate(event) : Write::ToUpdate(event));
}

EventRecorder::History& EventRecorder::HistoryOf(const Object& about, absl::string_view type) {
  if (recent_.size() >= kRememberedObjects) older_ = std::exchange(recent_, {});
  const auto [entry, is_new] = recent_.try_emplace(absl::StrCat(about.uid(), type));
  if (is_new) {
    auto older = older_.extract(entry->first);
    entry->second = older ? std::move(older.mapped()) : std::make_unique<History>();
  }
  return *entry->second;
}

}  // namespace pinnace
