#include "services/api-server/rest/reply_json.h"

#include <utility>
#include <variant>
#include <vector>

#include "libs/object/encode.h"
#include "services/api-server/rest/json_writers.h"

namespace pinnace::api_server::rest {
namespace {

// Fills in the type, format and priority, which the columns of built-in kinds leave out.
Column WithTableTypes(Column column) {
  if (!column.type.empty()) return column;
  column.type = column.integer ? "integer" : "string";
  column.format = column.name == "Name" ? "name" : "";
  column.priority = column.wide ? 1 : 0;
  return column;
}

// In this file, a Writer is a JsonTextWriter or a JsonTreeWriter.

template <typename Writer>
void WriteTypeAndMetadata(absl::string_view kind, absl::string_view api_version,
                          const Message& metadata, Writer& writer) {
  writer.Key("kind").String(kind);
  writer.Key("apiVersion").String(api_version);
  writer.Key("metadata").ApiValue(metadata);
}

template <typename Writer>
void WritePartialMetadata(absl::string_view api_version, const v1::ObjectMeta& metadata,
                          Writer& writer) {
  writer.BeginObject();
  WriteTypeAndMetadata("PartialObjectMetadata", api_version, metadata, writer);
  writer.EndObject();
}

template <typename Writer>
void WriteColumns(const std::vector<Column>& columns, Writer& writer) {
  writer.BeginArray();
  for (const Column& given : columns) {
    const Column column = WithTableTypes(given);
    writer.BeginObject();
    writer.Key("name").String(column.name);
    writer.Key("type").String(column.type);
    writer.Key("format").String(column.format);
    writer.Key("description").String(column.description);
    writer.Key("priority").Integer(column.priority);
    writer.EndObject();
  }
  writer.EndArray();
}

template <typename Writer>
void WriteCells(const std::vector<Json>& cells, Writer& writer) {
  writer.BeginArray();
  for (const Json& cell : cells) {
    if (cell.is_string()) {
      writer.String(View(cell.get_string()));
    } else {
      writer.Value(cell);
    }
  }
  writer.EndArray();
}

template <typename Writer>
void WriteContent(const StoredObject& stored, Writer& writer) {
  writer.ApiValue(*stored.object, stored.type_meta);
}

template <typename Writer>
void WriteContent(const Message* message, Writer& writer) {
  writer.ApiValue(*message);
}

template <typename Writer>
void WriteContent(const PartialObjectMetadata& partial, Writer& writer) {
  WritePartialMetadata(partial.api_version, partial.metadata, writer);
}

template <typename Writer>
void WriteContent(const TableRow& row, Writer& writer) {
  writer.BeginObject();
  writer.Key("cells");
  WriteCells(row.cells, writer);
  writer.Key("object");
  switch (row.include_object) {
    case Format::IncludeObject::kObject:
      writer.ApiValue(*row.object);
      break;
    case Format::IncludeObject::kMetadata:
      WritePartialMetadata(row.meta_api_version, MetadataOf(*row.object), writer);
      break;
    case Format::IncludeObject::kNone:
      writer.Null();
      break;
  }
  writer.EndObject();
}

template <typename Writer>
void WriteContent(const SingleRowTable& table, Writer& writer) {
  writer.BeginObject();
  WriteTypeAndMetadata("Table", table.api_version, table.metadata, writer);
  writer.Key("columnDefinitions");
  if (table.columns) {
    WriteColumns(*table.columns, writer);
  } else {
    writer.Null();
  }
  writer.Key("rows").BeginArray();
  WriteContent(table.row, writer);
  writer.EndArray();
  writer.EndObject();
}

template <typename Writer>
void WriteListHeaderMembers(const ListHeader& header, Writer& writer) {
  WriteTypeAndMetadata(header.kind, header.api_version, header.metadata, writer);
  if (header.columns) {
    writer.Key("columnDefinitions");
    WriteColumns(*header.columns, writer);
  }
}

}  // namespace

void AppendContentJson(const ReplyContent& content, std::string& out) {
  JsonTextWriter writer(out);
  std::visit([&writer](const auto& alternative) { WriteContent(alternative, writer); }, content);
}

Json ContentToJson(const ReplyContent& content) {
  Json tree;
  JsonTreeWriter writer(tree);
  std::visit([&writer](const auto& alternative) { WriteContent(alternative, writer); }, content);
  return tree;
}

void AppendListHeaderMembers(const ListHeader& header, std::string& out) {
  JsonTextWriter writer(out);
  WriteListHeaderMembers(header, writer);
}

boost::json::object ListHeaderToJson(const ListHeader& header) {
  Json tree;
  JsonTreeWriter writer(tree);
  writer.BeginObject();
  WriteListHeaderMembers(header, writer);
  writer.EndObject();
  return std::move(tree.get_object());
}

absl::string_view ItemsKeyOf(const ListHeader& header) { return header.columns ? "rows" : "items"; }

}  // namespace pinnace::api_server::rest
