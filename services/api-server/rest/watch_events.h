#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/kind_version.h"
#include "libs/client/client.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/rendering.h"

namespace pinnace::api_server::rest {

// Turns the batches of one watch into Kubernetes' watch events, each a line of JSON. It remembers
// how far the watch has come, so give it every batch, in order.
class WatchEventWriter {
 public:
  // `served` gives bookmarks their type and a Table its columns, and must outlive the writer.
  WatchEventWriter(const KindVersion& served, const WatchOptions& options, const Format& format);

  // Returns the lines for `batch`, which may be none. A bookmark follows the last of the initial
  // events, and stands for a batch that only reports progress.
  std::string WriteBatchEvents(const WatchBatch& batch);

  // Returns a BOOKMARK event that says how far the watch has come. Returns an empty string if the
  // caller takes no bookmarks, or the watch has no position yet.
  std::string WriteBookmark();

  // Returns the ERROR event that ends a watch.
  static std::string WriteError(const absl::Status& error);

 private:
  void AppendEvent(absl::string_view type, const Object& object, std::string& out);

  const KindVersion& served_;
  const Format format_;
  const bool sends_bookmarks_;
  bool in_initial_events_;
  // The caller has had every change up to this revision. It is 0 during the initial events.
  Revision position_;
  TableColumns columns_ = TableColumns::kInclude;  // Only the first event describes the columns.
};

}  // namespace pinnace::api_server::rest
