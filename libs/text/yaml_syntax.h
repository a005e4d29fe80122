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
    uint32_t end = 0;     // The node that follows this one and all that it holds.
    uint32_t target = 0;  // A scalar's place in `scalars`, or the node that an alias stands for.
    uint32_t size = 0;    // The length of a scalar's text.
  };

  absl::string_view TextOf(const Node& scalar) const {
    return absl::string_view(scalars).substr(scalar.target, scalar.size);
  }

  // Each node is followed by its children. Those of a mapping alternate between key and value.
  std::vector<Node> nodes;
  std::string scalars;  // The texts of all scalars, one after another.
};

// Returns the error for nesting past kMaxNesting.
absl::Status TooDeep(int line);

// Reads documents with libyaml, and words its errors with a likely fix. `text` must outlive the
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
  // The text with marks, if it needs any: see yaml_marks.h.
  const std::optional<std::string> marked_;
  const absl::string_view input_;  // What libyaml reads: `marked_`, or else `text_`.
  const int first_line_;
  int line_ = 0;
  std::unique_ptr<yaml_parser_s> parser_;
};

}  // namespace pinnace
