#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/yaml_scalar.h"

struct yaml_parser_s;

namespace pinnace {

// One YAML document as it was written: untyped, and with its aliases not yet expanded, so that it
// takes memory in proportion to its text.
struct YamlTree {
  struct Node {
    enum class Type : unsigned char { kScalar, kSequence, kMapping, kAlias };

    Type type = Type::kScalar;
    YamlTag tag = YamlTag::kNone;
    int line = 0;
    uint32_t end = 0;     // The index just past this node's last descendant.
    uint32_t target = 0;  // Holds text_offset() or anchor_index(), depending on `type`.
    uint32_t size = 0;    // The length of a scalar's text.

    // For a scalar, the offset of its text in `scalars`.
    uint32_t text_offset() const { return target; }
    // For an alias, the index in `nodes` of the node that it stands for.
    uint32_t anchor_index() const { return target; }
  };

  absl::string_view TextOf(const Node& scalar) const {
    return absl::string_view(scalars).substr(scalar.text_offset(), scalar.size);
  }

  // Each node is followed by its children. A mapping's children alternate between key and value.
  std::vector<Node> nodes;
  std::string scalars;  // The texts of all scalars, one after another.
};

// Returns the error for nesting past kMaxNesting.
absl::Status TooDeep(int line);

// Reads documents with libyaml, and adds a likely fix to libyaml's errors. `text` must outlive the
// parser.
class YamlParser {
 public:
  YamlParser(absl::string_view text, int first_line);
  ~YamlParser();

  // Returns the next document, or a tree with no nodes at the end of the text. Do not call this
  // again after the end or after an error.
  absl::StatusOr<YamlTree> Next();
  // The line at which the last call to Next() found a document or an error.
  int line() const { return line_; }

 private:
  absl::Status Failure();
  absl::string_view TextOfLine(size_t index) const;

  const absl::string_view text_;
  // The text with marks, if it needs any. A mark is a character that is inserted so that libyaml
  // accepts syntax that Kubernetes does: see yaml_marks.h.
  const std::optional<std::string> marked_;
  const absl::string_view input_;  // What libyaml reads: `marked_`, or else `text_`.
  const int first_line_;
  int line_ = 0;
  std::unique_ptr<yaml_parser_s> parser_;
};

}  // namespace pinnace
