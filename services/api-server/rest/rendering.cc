#include "services/api-server/rest/rendering.h"

#include <utility>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/object/times.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/registry/scale.h"

namespace pinnace::api_server::rest {
namespace {

using Syntax = Format::Syntax;

constexpr JsonStyle kPrettyStyle = {.indent = 2};

// Of text that this file wrote. Only an object nested to the very limit can fail, and is null.
Json Reparsed(absl::string_view json) { return ParseJson(json).value_or(Json()); }

// Leaves the object open, after the name of its metadata.
void OpenObject(absl::string_view kind, absl::string_view api_version, std::string& out) {
  absl::StrAppend(&out, R"({"kind":")", kind, R"(","apiVersion":")", api_version,
                  R"(","metadata":)");
}

void AppendMetadataView(const v1::ObjectMeta& metadata, const Format& format, std::string& out) {
  OpenObject("PartialObjectMetadata", format.meta_api_version, out);
  AppendJson(metadata, out);
  out += '}';
}

void AppendMetadataView(const Object& object, const Format& format, std::string& out) {
  AppendMetadataView(Object::Parsed<v1::ObjectMeta>(object.metadata_bytes()), format, out);
}

void AppendColumns(const std::vector<Column>& columns, std::string& out) {
  out += R"(,"columnDefinitions":[)";
  for (const Column& column : columns) {
    absl::StrAppend(&out, &column == columns.data() ? "" : ",", R"({"name":")", column.name,
                    R"(","type":")", column.integer ? "integer" : "string", R"(","format":")",
                    column.name == "Name" ? "name" : "", R"(","description":)");
    AppendJsonString(column.description, out);
    absl::StrAppend(&out, R"(,"priority":)", column.wide ? 1 : 0, "}");
  }
  out += ']';
}

void AppendRow(const std::vector<Column>& columns, const std::vector<std::string>& cells,
               const Message& object, const Format& format, std::string& out) {
  out += R"({"cells":[)";
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i > 0) out += ',';
    if (int64_t number = 0; columns[i].integer && absl::SimpleAtoi(cells[i], &number)) {
      absl::StrAppend(&out, number);
    } else {
      AppendJsonString(cells[i], out);
    }
  }
  out += R"(],"object":)";
  if (format.row_view == Format::View::kObject) {
    AppendJson(object, out);
  } else if (format.row_view == Format::View::kMetadata) {
    AppendMetadataView(MetadataOf(object), format, out);
  } else {
    out += "null";
  }
  out += '}';
}

void AppendTableOfOne(const std::vector<Column>& columns, const std::vector<std::string>& cells,
                      const Message& object, const Format& format, TableColumns describe,
                      std::string& out) {
  OpenObject("Table", format.meta_api_version, out);
  v1::ListMeta metadata;
  metadata.set_resource_version(MetadataOf(object).resource_version());
  AppendJson(metadata, out);
  if (describe == TableColumns::kInclude) {
    AppendColumns(columns, out);
  } else {
    out += R"(,"columnDefinitions":null)";
  }
  out += R"(,"rows":[)";
  AppendRow(columns, cells, object, format, out);
  out += "]}";
}

}  // namespace

std::string InSyntax(std::string json, Syntax syntax) {
  if (syntax == Syntax::kYaml) return WriteYaml(Reparsed(json));
  if (syntax == Syntax::kPrettyJson) json = WriteJson(Reparsed(json), kPrettyStyle);
  json += '\n';
  return json;
}

void AppendView(const Object& object, const Format& format, absl::Time now, std::string& out,
                TableColumns columns) {
  if (format.view == Format::View::kObject) return AppendJson(object, out);
  if (format.view == Format::View::kMetadata) return AppendMetadataView(object, format, out);
  const KindRules& rules = BuiltInRulesOf(object.kind());
  const std::unique_ptr<Message> message = object.ToMessage();
  AppendTableOfOne(rules.Columns(), rules.Cells(*message, now), *message, format, columns, out);
}

void AppendScaleView(const Object& object, const Format& format, absl::Time now, std::string& out) {
  const v1::Scale scale = ScaleOf(object);
  if (format.view == Format::View::kObject) return AppendJson(scale, out);
  if (format.view == Format::View::kMetadata) {
    return AppendMetadataView(scale.metadata(), format, out);
  }
  AppendTableOfOne(
      {{"Name", "The name of the object that is scaled."},
       {.name = "Desired", .description = "How many replicas there should be.", .integer = true},
       {.name = "Available", .description = "How many replicas there are.", .integer = true},
       {"Age", "The time since the object was created."}},
      {scale.metadata().name(), absl::StrCat(scale.spec().replicas()),
       absl::StrCat(scale.status().replicas()), FormatAge(now - object.created())},
      scale, format, TableColumns::kInclude, out);
}

ListRenderer::ListRenderer(const Kind& kind, CountedPage page, const Format& format, absl::Time now)
    : kind_(kind), page_(std::move(page)), format_(format), now_(now) {}

std::string ListRenderer::NextChunk() {
  std::string chunk = next_ == 0 ? Opening() : "";
  for (const size_t full = chunk.size() + kChunkBytes;
       next_ < page_.objects.size() && chunk.size() < full; ++next_) {
    if (next_ > 0 && format_.syntax != Syntax::kYaml) chunk += ',';
    AppendItem(*std::exchange(page_.objects[next_], nullptr), chunk);
  }
  done_ = next_ == page_.objects.size();
  if (done_) absl::StrAppend(&chunk, Closing());
  return chunk;
}

// All that comes before the first item.
std::string ListRenderer::Opening() const {
  const bool table = format_.view == Format::View::kTable;
  std::string json;
  if (format_.view == Format::View::kObject) {
    OpenObject(absl::StrCat(kind_.name, "List"), kind_.ApiVersion(), json);
  } else {
    OpenObject(table ? "Table" : "PartialObjectMetadataList", format_.meta_api_version, json);
  }
  v1::ListMeta metadata;
  metadata.set_resource_version(absl::StrCat(page_.revision));
  metadata.set_continue_(page_.continue_token);
  if (page_.remaining > 0) metadata.set_remaining_item_count(page_.remaining);
  AppendJson(metadata, json);
  if (table) AppendColumns(BuiltInRulesOf(kind_).Columns(), json);

  const absl::string_view items = table ? "rows" : "items";
  if (format_.syntax == Syntax::kJson) return absl::StrCat(json, ",\"", items, "\":[");
  std::string text = InSyntax(json + "}", format_.syntax);
  if (format_.syntax == Syntax::kYaml) {
    return absl::StrCat(text, items, page_.objects.empty() ? ": []\n" : ":\n");
  }
  text.erase(text.rfind("\n}"));
  return absl::StrCat(text, ",\n  \"", items, "\": [");
}

void ListRenderer::AppendItem(const Object& object, std::string& out) const {
  if (format_.syntax == Syntax::kJson) return AppendItemJson(object, out);
  std::string json;
  AppendItemJson(object, json);
  if (format_.syntax == Syntax::kYaml) {
    out += WriteYaml(Reparsed(absl::StrCat("[", json, "]")));
  } else {
    out += absl::StrReplaceAll("\n" + WriteJson(Reparsed(json), kPrettyStyle), {{"\n", "\n    "}});
  }
}

void ListRenderer::AppendItemJson(const Object& object, std::string& out) const {
  if (format_.view == Format::View::kObject) return AppendJson(object, out, TypeMeta::kOmit);
  if (format_.view == Format::View::kMetadata) return AppendMetadataView(object, format_, out);
  const std::unique_ptr<Message> message = object.ToMessage();
  const KindRules& rules = BuiltInRulesOf(kind_);
  AppendRow(rules.Columns(), rules.Cells(*message, now_), *message, format_, out);
}

absl::string_view ListRenderer::Closing() const {
  if (format_.syntax == Syntax::kYaml) return "";
  if (format_.syntax == Syntax::kJson) return "]}\n";
  return page_.objects.empty() ? "]\n}\n" : "\n  ]\n}\n";
}

}  // namespace pinnace::api_server::rest
