#include "services/api-server/rest/watch_events.h"

#include <memory>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/object/encode.h"
#include "pinnace/v1/custom_object.pb.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/reply_encoder.h"

namespace pinnace::api_server::rest {
namespace {

constexpr char kInitialEventsEndAnnotation[] = "k8s.io/initial-events-end";

absl::string_view EventTypeName(WatchEvent::Type type) {
  if (type == WatchEvent::Type::kAdded) return "ADDED";
  if (type == WatchEvent::Type::kModified) return "MODIFIED";
  return "DELETED";
}

}  // namespace

WatchEventWriter::WatchEventWriter(const KindVersion& served, const WatchOptions& options,
                                   const Format& format)
    : served_(served),
      format_(format),
      sends_bookmarks_(options.bookmarks),
      in_initial_events_(options.initial_events),
      position_(options.initial_events ? 0 : options.revision) {}

std::string WatchEventWriter::WriteBatchEvents(const WatchBatch& batch) {
  std::string lines;
  for (const WatchEvent& event : batch.events) {
    // A watch from a future revision is silent until the cluster gets there.
    if (event.object->revision() <= position_) continue;
    AppendEvent(EventTypeName(event.type), *event.object, lines);
  }
  if (batch.revision <= position_) return lines;
  position_ = batch.revision;
  const bool is_first_batch = batch.cluster.has_value();
  const bool only_reports_progress = batch.events.empty() && !is_first_batch;
  if (in_initial_events_ || only_reports_progress) lines += WriteBookmark();
  in_initial_events_ = false;
  return lines;
}

std::string WatchEventWriter::WriteBookmark() {
  if (!sends_bookmarks_ || position_ == 0) return "";
  const std::unique_ptr<Message> bookmark = served_.kind.NewMessage();
  if (auto* custom = dynamic_cast<v1::CustomObject*>(bookmark.get())) {
    custom->set_api_version(served_.ApiVersion());
    custom->set_kind(std::string(served_.kind.name));
  }
  v1::ObjectMeta& metadata = MutableMetadataOf(*bookmark);
  metadata.set_resource_version(absl::StrCat(position_));
  if (in_initial_events_) (*metadata.mutable_annotations())[kInitialEventsEndAnnotation] = "true";
  std::string line;
  AppendEvent("BOOKMARK", Object(served_.kind, Encode(*bookmark)), line);
  return line;
}

std::string WatchEventWriter::WriteError(const absl::Status& error) {
  const v1::Status failure = FailureStatus(error);
  std::string line;
  AppendWatchEvent("ERROR", &failure, line);
  return line;
}

void WatchEventWriter::AppendEvent(absl::string_view type, const Object& object, std::string& out) {
  AppendWatchEvent(type, RenderObject(served_, object, format_, absl::Now(), columns_), out);
  columns_ = TableColumns::kOmit;
}

}  // namespace pinnace::api_server::rest
