#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/catalog/custom_kind.h"
#include "libs/catalog/kind_version.h"
#include "libs/object/object.h"
#include "pinnace/v1/subresources.pb.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/reply_content.h"
#include "services/api-server/rest/reply_encoder.h"
#include "services/api-server/store/reading.h"

// Shows objects and lists in the view that a Format asks for: whole, as metadata, or as a Table.
// Wherever a function takes `now`, a Table counts the ages of objects up to that time.
namespace pinnace::api_server::rest {

// Whether a Table describes its columns. In a watch, only the first event does.
enum class TableColumns { kInclude, kOmit };

// Returns the content that shows `object`, with the columns of `served` if it is a Table. Both must
// outlive the result.
ReplyContent RenderObject(const KindVersion& served, const Object& object, const Format& format,
                          absl::Time now, TableColumns columns = TableColumns::kInclude);

// Returns the content that shows `scale`, which must outlive the result. `age` is the age of the
// object that is scaled.
ReplyContent RenderScale(const v1::Scale& scale, absl::Duration age, const Format& format);

// Renders and encodes a list a chunk at a time, so that a large list is never held as text. It
// releases each object as soon as the object is in a chunk.
//
//   while (!list.done()) Send(list.NextChunk());
class ListRenderer {
 public:
  // A chunk ends as soon as its items have reached this size.
  static constexpr size_t kChunkBytes = size_t{128} << 10;

  // The list shows `page.remaining` unless that is 0.
  ListRenderer(const KindVersion& served, CountedPage page, const Format& format, absl::Time now);

  bool done() const { return done_; }
  std::string NextChunk();
  // Returns the objects that have yet to go into a chunk.
  absl::Span<const ObjectPtr> unsent() const {
    return absl::MakeConstSpan(objects_).subspan(next_index_);
  }

 private:
  ReplyContent RenderItem(const Object& object) const;

  // Null for a built-in kind. It owns the rules and the columns, as a list may outlast its call.
  const SharedCustomKind custom_;
  const KindRules& rules_;
  const Format format_;
  const ReplyEncoder& encoder_;
  const absl::Time now_;
  const ListHeader header_;
  std::vector<ObjectPtr> objects_;  // Null before `next_index_`.
  size_t next_index_ = 0;
  bool done_ = false;
};

}  // namespace pinnace::api_server::rest
