#pragma once

#include <cstddef>
#include <string>

#include <absl/strings/string_view.h>

#include "services/api-server/rest/format.h"
#include "services/api-server/rest/reply_content.h"

namespace pinnace::api_server::rest {

// Writes replies in one syntax. An encoder has no state, so any thread may use it.
//
//   const ReplyEncoder& encoder = EncoderFor(format.syntax);
//   std::string body = encoder.Encode(StoredObject{&pod});
//
// To serve another syntax, add it to Format::Syntax and NegotiateFormat(), and give it an encoder.
class ReplyEncoder {
 public:
  virtual ~ReplyEncoder() = default;

  virtual absl::string_view content_type() const = 0;

  // Returns the whole body of a reply that is not a list.
  virtual std::string Encode(const ReplyContent& content) const = 0;

  // A list is written piece by piece: BeginList(), AppendListItem() for each item with an index
  // that counts from 0, and EndList(). Each call appends to `out` and reads nothing of it, so the
  // caller may send and clear `out` between calls.
  virtual void BeginList(const ListHeader& header, std::string& out) const = 0;
  virtual void AppendListItem(const ReplyContent& item, size_t index, std::string& out) const = 0;
  virtual void EndList(const ListHeader& header, std::string& out) const = 0;
};

const ReplyEncoder& EncoderFor(Format::Syntax syntax);

// Appends one event of a watch as a line of JSON, which is the only syntax that watches have.
// `type` is "ADDED", "BOOKMARK", "ERROR" and so on.
void AppendWatchEvent(absl::string_view type, const ReplyContent& object, std::string& out);

}  // namespace pinnace::api_server::rest
