#include "services/api-server/rest/reply_encoder.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <boost/json/array.hpp>

#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "services/api-server/rest/reply_json.h"

namespace pinnace::api_server::rest {
namespace {

// JSON on one line, which is what programs get. It is written straight from the stored bytes.
class CompactJsonEncoder final : public ReplyEncoder {
 public:
  absl::string_view content_type() const override { return "application/json"; }

  std::string Encode(const ReplyContent& content) const override {
    std::string body;
    AppendContentJson(content, body);
    body += '\n';
    return body;
  }

  void BeginList(const ListHeader& header, std::string& out) const override {
    out += '{';
    AppendListHeaderMembers(header, out);
    absl::StrAppend(&out, ",\"", ItemsKeyOf(header), "\":[");
  }

  void AppendListItem(const ReplyContent& item, size_t index, std::string& out) const override {
    if (index > 0) out += ',';
    AppendContentJson(item, out);
  }

  void EndList(const ListHeader& /*header*/, std::string& out) const override { out += "]}\n"; }
};

// JSON that is indented for people to read.
class PrettyJsonEncoder final : public ReplyEncoder {
 public:
  absl::string_view content_type() const override { return "application/json"; }

  std::string Encode(const ReplyContent& content) const override {
    return WriteJson(ContentToJson(content), kStyle) + "\n";
  }

  void BeginList(const ListHeader& header, std::string& out) const override {
    out += '{';
    for (const auto& member : ListHeaderToJson(header)) {
      absl::StrAppend(&out, kMemberLine, "\"", View(member.key()),
                      "\": ", WriteNested(member.value(), kMemberLine), ",");
    }
    absl::StrAppend(&out, kMemberLine, "\"", ItemsKeyOf(header), "\": [");
  }

  void AppendListItem(const ReplyContent& item, size_t index, std::string& out) const override {
    if (index > 0) out += ',';
    absl::StrAppend(&out, kItemLine, WriteNested(ContentToJson(item), kItemLine));
  }

  void EndList(const ListHeader& header, std::string& out) const override {
    if (header.has_items) absl::StrAppend(&out, kMemberLine);
    out += "]\n}\n";
  }

 private:
  static constexpr JsonStyle kStyle = {.indent = 2};
  // A line break and the indentation after it: for a member of a list, and for one of its items.
  static constexpr absl::string_view kMemberLine = "\n  ";
  static constexpr absl::string_view kItemLine = "\n    ";

  // Returns the text of `value` as it appears inside another value, where lines begin with
  // `line_break`. JSON escapes the line breaks in strings, so those are not affected.
  static std::string WriteNested(const Json& value, absl::string_view line_break) {
    return absl::StrReplaceAll(WriteJson(value, kStyle), {{"\n", line_break}});
  }
};

class YamlEncoder final : public ReplyEncoder {
 public:
  absl::string_view content_type() const override { return "application/yaml"; }

  std::string Encode(const ReplyContent& content) const override {
    return WriteYaml(ContentToJson(content));
  }

  void BeginList(const ListHeader& header, std::string& out) const override {
    absl::StrAppend(&out, WriteYaml(ListHeaderToJson(header)), ItemsKeyOf(header),
                    header.has_items ? ":\n" : ": []\n");
  }

  // In YAML, sequences of one item that follow each other form a single sequence.
  void AppendListItem(const ReplyContent& item, size_t /*index*/, std::string& out) const override {
    Json sequence;
    sequence.emplace_array().push_back(ContentToJson(item));
    out += WriteYaml(sequence);
  }

  void EndList(const ListHeader& /*header*/, std::string& /*out*/) const override {}
};

}  // namespace

const ReplyEncoder& EncoderFor(Format::Syntax syntax) {
  static const auto* const compact_json = new CompactJsonEncoder;
  static const auto* const pretty_json = new PrettyJsonEncoder;
  static const auto* const yaml = new YamlEncoder;
  switch (syntax) {
    case Format::Syntax::kPrettyJson:
      return *pretty_json;
    case Format::Syntax::kYaml:
      return *yaml;
    case Format::Syntax::kJson:
      break;
  }
  return *compact_json;
}

void AppendWatchEvent(absl::string_view type, const ReplyContent& object, std::string& out) {
  absl::StrAppend(&out, R"({"type":")", type, R"(","object":)");
  AppendContentJson(object, out);
  out += "}\n";
}

}  // namespace pinnace::api_server::rest
