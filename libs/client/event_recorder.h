#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/base/environment.h"
#include "libs/client/writer.h"

namespace pinnace {

// Tells users what a component did, as Event objects. An event that cannot be written is dropped.
//
//   events.Normal(*pod, "Scheduled", "Successfully assigned default/web to node-1");
//
// As in Kubernetes, three rules keep the number of events down:
//   - A repeated event raises the count of the earlier one.
//   - From the tenth message with the same reason on one object, the messages share one event.
//   - Each object gets a burst of 25 events of a type, and then one every five minutes.
class EventRecorder {
 public:
  // `component` and `host` become the event's source.
  EventRecorder(Environment env, Writer& writer, std::string component, std::string host = {});
  ~EventRecorder();

  void Normal(const Object& about, absl::string_view reason, absl::string_view message);
  void Warning(const Object& about, absl::string_view reason, absl::string_view message);

 private:
  struct History;

  void Record(const Object& about, absl::string_view type, absl::string_view reason,
              absl::string_view message);
  History& HistoryOf(const Object& about, absl::string_view type);

  Environment env_;
  Writer& writer_;
  const std::string component_;
  const std::string host_;
  // The histories of recent objects, by uid and event type. When `recent_` is full it replaces
  // `older_`, whose entries are dropped.
  absl::flat_hash_map<std::string, std::unique_ptr<History>> recent_;
  absl::flat_hash_map<std::string, std::unique_ptr<History>> older_;
  // The timestamp in the name of the newest event. Each name gets a later one, so names are unique.
  int64_t last_stamp_ = 0;
};

}  // namespace pinnace
