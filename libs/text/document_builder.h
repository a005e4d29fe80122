#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

namespace pinnace {

// Assembles a Document from a parser's events, without recursion, and notes repeated keys and
// lines on the way. The JSON and YAML readers share it.
//
//   builder.Open(boost::json::object(), 1); builder.Key("a", 1); builder.Add(true, 1);
//   builder.Close();
class DocumentBuilder {
 public:
  struct Options {
    bool record_lines = false;
    bool merge_repeated_objects = false;  // If this is false, the last value of a key wins.
  };

  explicit DocumentBuilder(Options options) : options_(options) {}

  // Starts an empty object or array.
  void Open(Json container, int line);
  void Close();
  // `merged` says that the key comes from YAML's `<<`.
  void Key(absl::string_view key, int line, bool merged = false);
  void Add(Json scalar, int line);
  // Sets the line of the innermost container, if that container is empty and has no key whose line
  // it takes.
  void RefineLine(int line);

  size_t depth() const { return open_.size(); }
  Document Finish() && { return std::move(document_); }

 private:
  struct Container {
    Json value;
    LineMap::Node node = LineMap::kRoot;
    std::string key;  // The key of the member being read.
    LineMap::Node key_node = LineMap::kRoot;
    bool has_merged_keys = false;
  };

  LineMap::Node RecordLine(int line);
  void Store(Json value);
  std::string Path() const;

  const Options options_;
  std::vector<Container> open_;
  Document document_;
};

// Returns an InvalidArgument whose message is "line 3: what".
absl::Status SyntaxError(int line, absl::string_view what);

// Returns `number` as an integer if it is whole and fits one. Go writes a whole float without a
// decimal point, so whatever passes through kubectl or YAML turns 2.0 into an integer.
Json IntegerIfWhole(double number);

}  // namespace pinnace
