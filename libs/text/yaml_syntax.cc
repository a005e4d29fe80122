#include "libs/text/yaml_syntax.h"

#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <yaml.h>

#include "libs/base/log.h"
#include "libs/base/text.h"
#include "libs/text/document_builder.h"
#include "libs/text/unicode.h"
#include "libs/text/yaml_marks.h"

namespace pinnace {
namespace {

using Type = YamlTree::Node::Type;

// libyaml visits every open bracket for each token, so this limit bounds the number of open
// brackets, summed over all events. The limit allows kMaxNesting brackets once, with room to spare.
constexpr int64_t kMaxBracketVisits = 150'000'000;

const char* Chars(const yaml_char_t* text) { return reinterpret_cast<const char*>(text); }

// Assembles a YamlTree from the events of one document.
class TreeBuilder {
 public:
  explicit TreeBuilder(bool is_marked) : is_marked_(is_marked) {}

  absl::Status Add(const yaml_event_t& event, int line) {
    bracket_visits_ += open_brackets_;
    if (bracket_visits_ > kMaxBracketVisits) {
      return SyntaxError(line, "YAML has too many values inside deeply nested brackets");
    }
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        AddScalar(event, line);
        break;
      case YAML_ALIAS_EVENT:
        return AddAlias(Chars(event.data.alias.anchor), line);
      case YAML_SEQUENCE_START_EVENT:
        return Open(Type::kSequence, event.data.sequence_start.anchor,
                    event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE, line);
      case YAML_MAPPING_START_EVENT:
        return Open(Type::kMapping, event.data.mapping_start.anchor,
                    event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE, line);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        tree_.nodes[open_.back()].end = size();
        open_.pop_back();
        if (open_brackets_ > 0) --open_brackets_;
        break;
      default:
        break;
    }
    return absl::OkStatus();
  }

  YamlTree Finish() && { return std::move(tree_); }

 private:
  uint32_t size() const { return static_cast<uint32_t>(tree_.nodes.size()); }

  void AnchorNextNode(const yaml_char_t* anchor) {
    if (anchor != nullptr) anchors_[Chars(anchor)] = size();
  }

  void AddScalar(const yaml_event_t& event, int line) {
    const auto& scalar = event.data.scalar;
    AnchorNextNode(scalar.anchor);
    const absl::string_view as_read(Chars(scalar.value), scalar.length);
    const std::string unmarked = is_marked_ ? UnmarkScalar(as_read) : "";
    const absl::string_view value = is_marked_ ? unmarked : as_read;
    tree_.nodes.push_back(
        {.tag = TagOfScalar(Chars(scalar.tag), scalar.style == YAML_PLAIN_SCALAR_STYLE),
         .line = line,
         .end = size() + 1,
         .target = static_cast<uint32_t>(tree_.scalars.size()),
         .size = static_cast<uint32_t>(value.size())});
    tree_.scalars.append(value.data(), value.size());
  }

  absl::Status AddAlias(absl::string_view name, int line) {
    const auto anchor = anchors_.find(name);
    const absl::string_view shown = Truncate(name, 64);
    if (anchor == anchors_.end()) {
      return SyntaxError(line, absl::StrCat("*", shown, " has no anchor &", shown,
                                            " before it; if it is text, put it in quotes"));
    }
    if (tree_.nodes[anchor->second].end == 0) {
      return SyntaxError(line, absl::StrCat("*", shown, " is used inside its own anchor"));
    }
    tree_.nodes.push_back(
        {.type = Type::kAlias, .line = line, .end = size() + 1, .target = anchor->second});
    return absl::OkStatus();
  }

  absl::Status Open(Type type, const yaml_char_t* anchor, bool bracketed, int line) {
    if (open_.size() == kMaxNesting) return TooDeep(line);
    AnchorNextNode(anchor);
    open_.push_back(size());
    if (bracketed) ++open_brackets_;
    tree_.nodes.push_back({.type = type, .line = line});
    return absl::OkStatus();
  }

  const bool is_marked_;
  YamlTree tree_;
  std::vector<uint32_t> open_;  // The sequences and mappings that have not ended, outermost first.
  absl::flat_hash_map<std::string, uint32_t> anchors_;  // The node of each anchor, by name.
  int64_t open_brackets_ = 0;
  int64_t bracket_visits_ = 0;
};

absl::string_view IndentOf(absl::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

// Guesses a fix from libyaml's complaint, the line at which it stopped and the line before. Returns
// an empty string if it has no guess.
std::string Advise(absl::string_view problem, absl::string_view line, absl::string_view previous) {
  if (absl::StrContains(IndentOf(line), '\t') || absl::StrContains(problem, "tab character")) {
    return "indent with spaces, not tabs";
  }
  if (std::string advice = LookalikeAdvice(line); !advice.empty()) return advice;
  if (std::string advice = LookalikeAdvice(previous); !advice.empty()) {
    return advice + " on the line before";
  }
  if (absl::StrContains(line, "{{")) return "this looks like a template, so render it first";
  if (absl::StartsWith(line, "```")) return "remove the Markdown fence";
  if (absl::StartsWith(problem, "mapping values are not allowed")) {
    if (line.find(": ") != line.rfind(": ")) return "put a value that holds \": \" in quotes";
    return "line this key up with its siblings, or add a missing \": \" to the line before";
  }
  if (absl::StartsWith(problem, "could not find expected ':'")) {
    return "write \"key: value\", with a space after the colon";
  }
  if (absl::StrContains(problem, "expected key") || absl::StrContains(problem, "'-' indicator") ||
      absl::StrContains(problem, "block sequence entries")) {
    return "check that this line is indented like its siblings";
  }
  if (absl::StrContains(problem, "unknown escape")) return "use single quotes around backslashes";
  if (absl::StrContains(problem, "cannot start any token") ||
      absl::StrContains(problem, "expected alphabetic")) {
    return "put the value in quotes";
  }
  if (absl::StrContains(problem, "found unexpected")) return "close the quote";
  return absl::StrContains(problem, "expected ','") ? "add a comma or close the bracket" : "";
}

}  // namespace

absl::Status TooDeep(int line) {
  return SyntaxError(line, absl::StrCat("YAML is nested more than ", kMaxNesting, " levels deep"));
}

YamlParser::YamlParser(absl::string_view text, int first_line)
    : text_(text.empty() ? "" : text),
      marked_(MarkYaml(text)),
      input_(marked_ ? absl::string_view(*marked_) : text_),
      first_line_(first_line),
      parser_(std::make_unique<yaml_parser_t>()) {
  if (yaml_parser_initialize(parser_.get()) == 0) Die("out of memory");
  yaml_parser_set_input_string(parser_.get(), reinterpret_cast<const unsigned char*>(input_.data()),
                               input_.size());
}

YamlParser::~YamlParser() { yaml_parser_delete(parser_.get()); }

absl::StatusOr<YamlTree> YamlParser::Next() {
  TreeBuilder builder(marked_.has_value());
  while (true) {
    yaml_event_t event;
    if (yaml_parser_parse(parser_.get(), &event) == 0) return Failure();
    const absl::Cleanup release = [&event] { yaml_event_delete(&event); };
    const int line = first_line_ + static_cast<int>(event.start_mark.line);
    if (event.type == YAML_DOCUMENT_START_EVENT) line_ = line;
    if (event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT ||
        event.type == YAML_NO_EVENT) {
      return std::move(builder).Finish();
    }
    if (absl::Status status = builder.Add(event, line); !status.ok()) return status;
  }
}

absl::Status YamlParser::Failure() {
  const absl::string_view problem = absl::NullSafeStringView(parser_->problem);
  if (parser_->error == YAML_READER_ERROR) {
    line_ = first_line_ + LineAt(input_, parser_->problem_offset) - 1;
    return SyntaxError(line_, absl::StrCat("invalid YAML: ", problem, "; save it as plain UTF-8"));
  }
  // A missing colon or closing quote comes to light only later, and the context says where the
  // mistake began.
  const bool found_late = absl::StartsWith(problem, "could not find expected ':'") ||
                          absl::StartsWith(problem, "found unexpected");
  const size_t index = (found_late ? parser_->context_mark : parser_->problem_mark).line;
  line_ = first_line_ + static_cast<int>(index);
  const std::string advice =
      Advise(problem, TextOfLine(index), index > 0 ? TextOfLine(index - 1) : "");
  return SyntaxError(line_,
                     absl::StrCat("invalid YAML: ", problem, advice.empty() ? "" : "; ", advice));
}

absl::string_view YamlParser::TextOfLine(size_t index) const {
  for (const absl::string_view line : absl::StrSplit(absl::StripPrefix(text_, "\ufeff"), '\n')) {
    if (index == 0) return line;
    --index;
  }
  return "";
}

}  // namespace pinnace
