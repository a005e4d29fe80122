#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/object/object.h"
#include "libs/text/json.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/rest/format.h"

// What a reply says, before any syntax is chosen. A reply is made in two steps:
//
//   1. rendering.h turns an object into the content that the caller asked for: the object itself,
//      its metadata, or a Table.
//   2. A ReplyEncoder (reply_encoder.h) turns that content into bytes.
//
// Content does not own the objects and messages that it points to, so encode it at once.
namespace pinnace::api_server::rest {

// An object as the store holds it. An encoder reads its bytes, and never parses them.
struct StoredObject {
  const Object* object = nullptr;
  // The items of a built-in kind's list have no kind and apiVersion.
  TypeMeta type_meta = TypeMeta::kInclude;
};

struct PartialObjectMetadata {
  absl::string_view api_version;
  v1::ObjectMeta metadata;
};

struct TableRow {
  std::vector<Json> cells;          // Each is a string, a number, a boolean or null.
  std::unique_ptr<Message> object;  // The object that the row describes. Never null.
  Format::IncludeObject include_object = Format::IncludeObject::kMetadata;
  absl::string_view meta_api_version;  // The apiVersion of the object's PartialObjectMetadata.
};

// The Table that shows a single object.
struct SingleRowTable {
  absl::string_view api_version;
  v1::ListMeta metadata;
  std::optional<std::vector<Column>> columns;  // Absent in the later events of a watch.
  TableRow row;
};

// A whole reply, the object of a watch event, or one item of a list. A plain message is a Status, a
// Scale, a review or the like.
using ReplyContent =
    std::variant<StoredObject, const Message*, PartialObjectMetadata, TableRow, SingleRowTable>;

// All of a list but its items.
struct ListHeader {
  std::string kind;  // "PodList", "PartialObjectMetadataList" or "Table".
  std::string api_version;
  v1::ListMeta metadata;
  std::optional<std::vector<Column>> columns;  // Present if the list is a Table.
  bool has_items = false;
};

}  // namespace pinnace::api_server::rest
