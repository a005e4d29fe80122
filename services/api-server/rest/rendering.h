#pragma once

#include <cstddef>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/object/object.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/store/reading.h"

// Objects and lists as the text of replies. Plain JSON goes straight from the stored bytes; the
// syntaxes that people read are made from it.
namespace pinnace::api_server::rest {

// One line of JSON as a whole reply in that syntax.
std::string InSyntax(std::string json, Format::Syntax syntax);

// Appends `object` in the format's view, as one line of JSON. A Table counts ages up to `now`, and
// a watch describes the columns only in its first.
enum class TableColumns { kInclude, kOmit };
void AppendView(const Object& object, const Format& format, absl::Time now, std::string& out,
                TableColumns columns = TableColumns::kInclude);

// The same for the Scale of `object`.
void AppendScaleView(const Object& object, const Format& format, absl::Time now, std::string& out);

// Writes a list a piece at a time, so that a large one is never held as text.
//
//   while (!list.done()) Send(list.NextChunk());
class ListRenderer {
 public:
  // A chunk ends with the item that takes it past this.
  static constexpr size_t kChunkBytes = size_t{128} << 10;

  // `page.remaining` is shown unless it is 0.
  ListRenderer(const Kind& kind, CountedPage page, const Format& format, absl::Time now);

  bool done() const { return done_; }
  std::string NextChunk();
  // The objects that have yet to go into a chunk.
  absl::Span<const ObjectPtr> unsent() const {
    return absl::MakeConstSpan(page_.objects).subspan(next_);
  }

 private:
  std::string Opening() const;
  void AppendItem(const Object& object, std::string& out) const;
  void AppendItemJson(const Object& object, std::string& out) const;
  absl::string_view Closing() const;

  const Kind& kind_;
  CountedPage page_;
  Format format_;
  absl::Time now_;
  size_t next_ = 0;
  bool done_ = false;
};

}  // namespace pinnace::api_server::rest
