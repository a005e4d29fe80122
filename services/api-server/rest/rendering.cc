#include "services/api-server/rest/rendering.h"

#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/encode.h"
#include "libs/object/times.h"
#include "services/api-server/rest/route.h"

namespace pinnace::api_server::rest {
namespace {

PartialObjectMetadata PartialMetadataOf(const Object& object, const Format& format) {
  return {.api_version = format.meta_api_version,
          .metadata = Object::Parsed<v1::ObjectMeta>(object.metadata_bytes())};
}

TableRow MakeTableRow(std::vector<Json> cells, std::unique_ptr<Message> object,
                      const Format& format) {
  return {.cells = std::move(cells),
          .object = std::move(object),
          .include_object = format.include_object,
          .meta_api_version = format.meta_api_version};
}

TableRow TableRowOf(const Object& object, const KindRules& rules,
                    const std::vector<Column>& columns, const Format& format, absl::Time now) {
  std::unique_ptr<Message> message = object.ToMessage();
  std::vector<Json> cells = rules.JsonCells(*message, columns, now);
  return MakeTableRow(std::move(cells), std::move(message), format);
}

// Returns a Table that holds `row` and does not describe its columns.
SingleRowTable TableWithRow(TableRow row, const Format& format) {
  SingleRowTable table = {.api_version = format.meta_api_version, .row = std::move(row)};
  table.metadata.set_resource_version(MetadataOf(*table.row.object).resource_version());
  return table;
}

SingleRowTable TableOfScale(const v1::Scale& scale, absl::Duration age, const Format& format) {
  std::vector<Column> columns = {
      {.name = "Name", .description = "The name of the object that is scaled."},
      {.name = "Desired", .description = "How many replicas there should be.", .integer = true},
      {.name = "Available", .description = "How many replicas there are.", .integer = true},
      {.name = "Age", .description = "The time since the object was created."}};
  std::vector<Json> cells = {Json(scale.metadata().name()), Json(scale.spec().replicas()),
                             Json(scale.status().replicas()), Json(FormatAge(age))};
  TableRow row = MakeTableRow(std::move(cells), std::make_unique<v1::Scale>(scale), format);
  SingleRowTable table = TableWithRow(std::move(row), format);
  table.columns = std::move(columns);
  return table;
}

ListHeader ListHeaderOf(const KindVersion& served, const CountedPage& page, const Format& format) {
  ListHeader header = {.has_items = !page.objects.empty()};
  switch (format.view) {
    case Format::View::kObject:
      header.kind = served.list_kind;
      header.api_version = served.ApiVersion();
      break;
    case Format::View::kMetadata:
      header.kind = "PartialObjectMetadataList";
      header.api_version = std::string(format.meta_api_version);
      break;
    case Format::View::kTable:
      header.kind = "Table";
      header.api_version = std::string(format.meta_api_version);
      header.columns = served.rules.Columns();
      break;
  }
  header.metadata.set_resource_version(absl::StrCat(page.revision));
  header.metadata.set_continue_(page.continue_token);
  if (page.remaining > 0) header.metadata.set_remaining_item_count(page.remaining);
  return header;
}

}  // namespace

ReplyContent RenderObject(const KindVersion& served, const Object& object, const Format& format,
                          absl::Time now, TableColumns columns) {
  if (format.view == Format::View::kObject) return StoredObject{&object};
  if (format.view == Format::View::kMetadata) return PartialMetadataOf(object, format);
  const KindRules& rules = served.rules;
  std::vector<Column> definitions = rules.Columns();
  SingleRowTable table = TableWithRow(TableRowOf(object, rules, definitions, format, now), format);
  if (columns == TableColumns::kInclude) table.columns = std::move(definitions);
  return table;
}

ReplyContent RenderScale(const v1::Scale& scale, absl::Duration age, const Format& format) {
  if (format.view == Format::View::kObject) return &scale;
  if (format.view == Format::View::kMetadata) {
    return PartialObjectMetadata{format.meta_api_version, scale.metadata()};
  }
  return TableOfScale(scale, age, format);
}

ListRenderer::ListRenderer(const KindVersion& served, CountedPage page, const Format& format,
                           absl::Time now)
    : custom_(SharedCustomKindOf(served)),
      rules_(served.rules),
      format_(format),
      encoder_(EncoderFor(format.syntax)),
      now_(now),
      header_(ListHeaderOf(served, page, format)),
      objects_(std::move(page.objects)) {}

std::string ListRenderer::NextChunk() {
  std::string chunk;
  if (next_index_ == 0) encoder_.BeginList(header_, chunk);
  const size_t full_size = chunk.size() + kChunkBytes;
  while (next_index_ < objects_.size() && chunk.size() < full_size) {
    const ObjectPtr object = std::move(objects_[next_index_]);
    encoder_.AppendListItem(RenderItem(*object), next_index_, chunk);
    ++next_index_;
  }
  done_ = next_index_ == objects_.size();
  if (done_) encoder_.EndList(header_, chunk);
  return chunk;
}

ReplyContent ListRenderer::RenderItem(const Object& object) const {
  if (format_.view == Format::View::kObject) {
    return StoredObject{&object, custom_ != nullptr ? TypeMeta::kInclude : TypeMeta::kOmit};
  }
  if (format_.view == Format::View::kMetadata) return PartialMetadataOf(object, format_);
  return TableRowOf(object, rules_, *header_.columns, format_, now_);
}

}  // namespace pinnace::api_server::rest
