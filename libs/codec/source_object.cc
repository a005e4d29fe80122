#include "libs/codec/source_object.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/codec/field_advice.h"
#include "libs/codec/missing_field.h"
#include "libs/text/unicode.h"
#include "libs/text/yaml.h"

namespace pinnace {
namespace {

constexpr size_t kMaxReported = 20;
// The most bytes that one byte of text takes in JSON.
constexpr size_t kMaxEscapeBytes = 6;

std::string JoinPath(absl::string_view parent, absl::string_view child) {
  return absl::StrCat(parent, parent.empty() || child.empty() ? "" : ".", child);
}

std::string OneLine(absl::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"\n", "\\n"}});
}

// A part of a text between "---" lines.
struct Section {
  absl::string_view text;
  int first_line = 1;
};

// kubectl cuts a file up before it parses, so a mistake in one document does not hide the others.
// A "---" that has content after it stays in its section, for the YAML parser to judge.
std::vector<Section> SplitAtSeparators(absl::string_view text) {
  std::vector<Section> sections;
  const char* start = text.begin();
  int first_line = 1;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (!absl::StartsWith(line, "---")) continue;
    const std::string rest =
        absl::StrReplaceAll(line.substr(3), {{" ", ""}, {"\t", ""}, {"\u00a0", ""}});
    const bool is_bare = rest.empty() || rest[0] == '#';
    sections.push_back({absl::string_view(start, line.begin() - start), first_line});
    if (is_bare) {
      start = line.end() == text.end() ? line.end() : line.end() + 1;
      first_line = number + 1;
    } else {
      start = line.begin();
      first_line = number;
    }
  }
  sections.push_back({absl::string_view(start, text.end() - start), first_line});
  return sections;
}

class SourceReader {
 public:
  SourceReader(absl::string_view source, const SourceOptions& options)
      : source_(source), options_(options) {}

  absl::StatusOr<std::vector<SourceObject>> Read(absl::string_view bytes) && {
    std::string text = ToUtf8(bytes);
    // YAML also ends a line at a lone carriage return, and so must the search for separators.
    absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) {
      ReadBraced(text);
    } else {
      for (const Section& section : SplitAtSeparators(text)) ReadYaml(section);
    }
    if (errors_.size() > kMaxReported) errors_.back() = OneLine(source_) + ": and more problems";
    if (!errors_.empty()) return absl::InvalidArgumentError(absl::StrJoin(errors_, "\n"));
    AttachWarnings();
    return std::move(objects_);
  }

 private:
  std::string ToUtf8(absl::string_view bytes) {
    if (absl::StartsWith(bytes, "\xff\xfe") || absl::StartsWith(bytes, "\xfe\xff")) {
      std::optional<std::string> text = Utf16ToUtf8(bytes);
      if (!text.has_value()) {
        Fail(1, "this is damaged UTF-16; save it as UTF-8");
      }
      return std::move(text).value_or("");
    }
    absl::ConsumePrefix(&bytes, "\ufeff");
    if (const size_t valid = ValidUtf8Prefix(bytes); valid < bytes.size()) {
      Warn(LineAt(bytes, valid), "bytes that are not UTF-8 were read as U+FFFD; save it as UTF-8");
    }
    return ReplaceInvalidUtf8(bytes);
  }

  // Reads a text that opens with a brace as JSON or, failing that, as YAML in flow style.
  void ReadBraced(absl::string_view text) {
    absl::StatusOr<std::vector<Document>> documents = ParseJsonStream(text);
    if (documents.ok()) {
      for (Document& document : *documents) ReadDocument(std::move(document));
      return;
    }
    const std::vector<Section> sections = SplitAtSeparators(text);
    if (!ParseYaml(sections.front().text).ok()) {
      FailSyntax(documents.status());
      return;
    }
    for (const Section& section : sections) ReadYaml(section);
  }

  void ReadYaml(const Section& section) {
    if (HasTooManyErrors() || aliased_bytes_ > kMaxAliasedBytes) return;
    int ignored_from = 0;
    absl::StatusOr<Document> document = ParseFirstYaml(
        section.text, {.record_lines = true, .first_line = section.first_line}, &ignored_from);
    if (!document.ok()) {
      FailSyntax(document.status());
      return;
    }
    // Each document's aliases are bounded, but a text may hold many documents.
    if (absl::StrContains(section.text, '*')) aliased_bytes_ += WriteJson(document->value).size();
    aliased_bytes_ -= std::min(aliased_bytes_, kMaxEscapeBytes * section.text.size());
    if (aliased_bytes_ > kMaxAliasedBytes) {
      Fail(section.first_line, "YAML aliases expand to too much");
      return;
    }
    constexpr absl::string_view kIgnored =
        "the document ends here and the rest of it is ignored; check the indentation of its first "
        "line, or start the next document with a \"---\" line";
    if (ignored_from != 0) WarnOfIgnoredText(ignored_from, kIgnored, kIgnored);
    const size_t errors_before = errors_.size();
    ReadDocument(*std::move(document));
    if (ignored_from != 0 && errors_.size() > errors_before) Fail(ignored_from, kIgnored);
  }

  void ReadDocument(Document document) {
    if (document.value.is_null()) return;
    for (const DuplicateKey& key : document.duplicates) {
      if (!key.merged) {
        const std::string problem = key.path + ": duplicate key; ";
        WarnOfIgnoredText(key.line, problem + "only this last value is used",
                          problem + "give it once");
      }
    }
    lines_ = std::make_shared<const LineMap>(std::move(document.lines));
    ReadObject(document.value, "");
  }

  void ReadObject(Json& json, const std::string& path) {
    if (HasTooManyErrors()) return;
    if (!json.is_object()) {
      FailNotAnObject(json, path);
    } else if (StringMember(json, "kind").empty()) {
      Fail(path, ExplainMissingField(json, "kind", "add a line such as \"kind: Pod\""));
    } else if (path.empty() && IsList(json)) {
      ReadList(json);
    } else {
      AddObject(std::move(json), path);
    }
  }

  // kubectl takes an object of any unknown kind for a list if it has items.
  bool IsList(const Json& json) const {
    if (FindMember(json, "items") == nullptr) return false;
    return options_.is_known_kind == nullptr || !options_.is_known_kind(json);
  }

  void ReadList(Json& list) {
    Json& items = list.at("items");
    if (items.is_null()) return;
    if (!items.is_array()) {
      Fail("", {.path = "items",
                .what = "expected a list, found " + DescribeValue(items),
                .fix = "start each item with \"- \""});
      return;
    }
    // The items of a PodList need not say what they are.
    const std::string kind(absl::StripSuffix(StringMember(list, "kind"), "List"));
    const std::string version(StringMember(list, "apiVersion"));
    int index = 0;
    for (Json& item : items.get_array()) {
      if (item.is_object() && !kind.empty() && StringMember(item, "kind").empty() &&
          StringMember(item, "apiVersion").empty()) {
        item.get_object()["apiVersion"] = version;
        item.get_object()["kind"] = kind;
      }
      ReadObject(item, absl::StrCat("items[", index, "]"));
      ++index;
    }
  }

  void AddObject(Json json, const std::string& path) {
    if (options_.check != nullptr) {
      const ObjectProblems problems = options_.check(json);
      for (const FieldProblem& error : problems.errors) Fail(path, error);
      for (const FieldProblem& warning : problems.warnings) {
        Warn(lines_->Find(JoinPath(path, warning.path)), warning.ToString());
      }
    }
    objects_.push_back(
        {.json = std::move(json), .source = source_, .lines = lines_, .path_in_document = path});
    AttachWarnings();
  }

  // Gives the waiting warnings to the newest object. So a warning goes with the object that follows
  // it, or with the last object if none follows.
  void AttachWarnings() {
    if (objects_.empty()) return;
    SourceObject& object = objects_.back();
    object.warnings.insert(object.warnings.end(), warnings_.begin(), warnings_.end());
    warnings_.clear();
    object.ignored_text_errors.insert(object.ignored_text_errors.end(),
                                      ignored_text_errors_.begin(), ignored_text_errors_.end());
    ignored_text_errors_.clear();
  }

  void FailNotAnObject(const Json& json, const std::string& path) {
    std::string fix;
    if (json.is_array()) {
      fix = "separate objects with \"---\" lines, or make them the items of a List";
    } else if (json.is_string()) {
      fix = LookalikeAdvice(View(json.get_string()));
    }
    Fail(path, {.what = "expected an object with apiVersion and kind, found " + DescribeValue(json),
                .fix = fix});
  }

  void Fail(const std::string& object_path, const FieldProblem& problem) {
    Fail(lines_->Find(JoinPath(object_path, problem.path)), problem.ToString());
  }

  void Fail(int line, absl::string_view what) {
    if (!HasTooManyErrors()) errors_.push_back(At(line, what));
  }

  void FailSyntax(const absl::Status& error) {
    errors_.push_back(
        OneLine(absl::StrCat(source_, ":", absl::StripPrefix(error.message(), "line "))));
  }

  void Warn(int line, absl::string_view what) {
    if (warnings_.size() < kMaxReported) {
      warnings_.push_back(At(line + options_.first_line - 1, what));
    }
  }

  void WarnOfIgnoredText(int line, absl::string_view warning, absl::string_view error) {
    if (warnings_.size() < kMaxReported) {
      ignored_text_errors_.push_back(At(line + options_.first_line - 1, error));
    }
    Warn(line, warning);
  }

  std::string At(int line, absl::string_view what) const {
    return OneLine(absl::StrCat(source_, ":", line, ": ", what));
  }

  bool HasTooManyErrors() const { return errors_.size() > kMaxReported; }

  const std::string source_;
  const SourceOptions& options_;
  std::shared_ptr<const LineMap> lines_;  // The lines of the document being read.
  size_t aliased_bytes_ = 0;              // Bytes of JSON so far that only aliases can account for.
  std::vector<SourceObject> objects_;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;             // The warnings that no object has been given yet.
  std::vector<std::string> ignored_text_errors_;  // The errors that go with `warnings_`.
};

}  // namespace

std::string SourceObject::Locate(absl::string_view field_path) const {
  return absl::StrCat(OneLine(source), ":", lines->Find(JoinPath(path_in_document, field_path)));
}

std::string SourceObject::Explain(absl::string_view field_path, absl::string_view complaint) const {
  const std::string advice = LookalikeAdvice(
      absl::StrReplaceAll(complaint, {{"\\u00a0", "\u00a0"}, {"\\302\\240", "\u00a0"}}));
  return absl::StrCat(Locate(field_path), ": ", OneLine(field_path), field_path.empty() ? "" : ": ",
                      OneLine(complaint), advice.empty() ? "" : "; ", advice);
}

absl::StatusOr<std::vector<SourceObject>> ReadSourceObjects(absl::string_view text,
                                                            absl::string_view source,
                                                            const SourceOptions& options) {
  return SourceReader(source, options).Read(text);
}

}  // namespace pinnace
