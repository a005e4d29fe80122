#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "libs/text/document_builder.h"
#include "libs/text/yaml.h"
#include "libs/text/yaml_scalar.h"
#include "libs/text/yaml_syntax.h"

namespace pinnace {
namespace {

using Node = YamlTree::Node;

// Bounds what aliases expand to, over all the documents of a text.
class AliasBudget {
 public:
  // Counts one node, and says whether all is still within bounds. The share of nodes that may come
  // from aliases is Kubernetes': 99% of a small document, falling to 10% of a huge one.
  bool Spend(const Node& node, bool aliased) {
    ++nodes_;
    if (!aliased) return true;
    ++aliased_nodes_;
    aliased_bytes_ += node.size;
    if (aliased_bytes_ > kMaxAliasedBytes) return false;
    if (nodes_ <= kAlwaysAllowedNodes) return true;
    const double hugeness =
        std::clamp((nodes_ - kSmallNodes) / (kHugeNodes - kSmallNodes), 0.0, 1.0);
    const double allowed_share = 0.99 - 0.89 * hugeness;
    return aliased_nodes_ <= allowed_share * nodes_;
  }

 private:
  static constexpr double kAlwaysAllowedNodes = 1000;
  static constexpr double kSmallNodes = 400'000;
  static constexpr double kHugeNodes = 4'000'000;

  double nodes_ = 0;
  double aliased_nodes_ = 0;
  size_t aliased_bytes_ = 0;
};

// Types the scalars of a tree and expands its aliases and merge keys. Each step returns false once
// there is an error, which keeps the frames of the recursion small.
class Expander {
 public:
  Expander(const YamlTree& tree, YamlOptions options, AliasBudget& budget)
      : tree_(tree), budget_(budget), builder_({.record_lines = options.record_lines}) {}

  absl::StatusOr<Document> Run() && {
    if (!tree_.nodes.empty()) Expand(/*index=*/0, /*alias_line=*/0);
    if (!error_.ok()) return error_;
    return std::move(builder_).Finish();
  }

 private:
  // Builds the value of the node at `index`. `alias_line` is the line of the outermost alias being
  // expanded, or 0 outside of any.
  bool Expand(uint32_t index, int alias_line) {
    if (!Follow(index, alias_line)) return false;
    const Node& node = tree_.nodes[index];
    if (node.type == Node::Type::kScalar) return AddScalar(node);
    if (!Descend(node)) return false;
    Open(node);
    if (node.type == Node::Type::kMapping) {
      if (!ExpandMembers(index, alias_line, /*merged=*/false)) return false;
    } else {
      for (uint32_t item = index + 1; item < node.end; item = tree_.nodes[item].end) {
        if (!Expand(item, alias_line)) return false;
      }
    }
    builder_.Close();
    --depth_;
    return true;
  }

  bool ExpandMembers(uint32_t mapping, int alias_line, bool merged) {
    for (uint32_t key = mapping + 1; key < tree_.nodes[mapping].end;) {
      const uint32_t value = tree_.nodes[key].end;
      if (IsMergeKey(tree_.nodes[key])) {
        if (!Merge(value, alias_line)) return false;
      } else {
        if (!AddKey(key, alias_line, merged)) return false;
        if (!Expand(value, alias_line)) return false;
      }
      key = tree_.nodes[value].end;
    }
    return true;
  }

  // Expands the value of a `<<` key. Merged keys replace those before the `<<`, as in Kubernetes.
  // In a list, the first map wins.
  bool Merge(uint32_t index, int alias_line) {
    if (tree_.nodes[index].type != Node::Type::kSequence) return MergeMapping(index, alias_line);
    std::vector<uint32_t> items;
    for (uint32_t item = index + 1; item < tree_.nodes[index].end; item = tree_.nodes[item].end) {
      items.push_back(item);
    }
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      if (!MergeMapping(*item, alias_line)) return false;
    }
    return true;
  }

  bool MergeMapping(uint32_t index, int alias_line) {
    const int line = tree_.nodes[index].line;
    if (!Follow(index, alias_line)) return false;
    if (tree_.nodes[index].type != Node::Type::kMapping) {
      return Fail(line, "<< needs a map or a list of maps");
    }
    if (!Descend(tree_.nodes[index])) return false;
    if (!ExpandMembers(index, alias_line, /*merged=*/true)) return false;
    --depth_;
    return true;
  }

  bool IsMergeKey(const Node& key) const {
    return key.type == Node::Type::kScalar && tree_.TextOf(key) == "<<" &&
           (key.tag == YamlTag::kNone || key.tag == YamlTag::kMerge);
  }

  // Moves from an alias to its anchor, and counts the visit against the AliasBudget.
  bool Follow(uint32_t& index, int& alias_line) {
    bool affordable = budget_.Spend(tree_.nodes[index], alias_line != 0);
    if (tree_.nodes[index].type == Node::Type::kAlias) {
      if (alias_line == 0) alias_line = tree_.nodes[index].line;
      index = tree_.nodes[index].anchor_index();
      affordable = budget_.Spend(tree_.nodes[index], /*aliased=*/true);
    }
    line_ = alias_line != 0 ? alias_line : tree_.nodes[index].line;
    if (!affordable) return Fail(line_, "YAML aliases expand to too much");
    return true;
  }

  [[gnu::noinline]] bool Descend(const Node& node) {
    ++depth_;
    if (depth_ > kMaxNesting) error_ = TooDeep(node.line);
    return error_.ok();
  }

  [[gnu::noinline]] void Open(const Node& node) {
    builder_.Open(node.type == Node::Type::kMapping ? Json(boost::json::object_kind)
                                                    : Json(boost::json::array_kind),
                  line_);
  }

  [[gnu::noinline]] bool AddScalar(const Node& node) {
    absl::StatusOr<Json> value = ResolveScalar(tree_.TextOf(node), node.tag);
    if (!value.ok()) return Fail(node.line, value.status().message());
    if (value->is_double()) {
      if (!std::isfinite(value->get_double())) {
        return Fail(node.line, "JSON has no .inf or .nan; put it in quotes");
      }
      *value = IntegerIfWhole(value->get_double());
    }
    builder_.Add(*std::move(value), line_);
    return true;
  }

  [[gnu::noinline]] bool AddKey(uint32_t index, int alias_line, bool merged) {
    if (!Follow(index, alias_line)) return false;
    const Node& node = tree_.nodes[index];
    if (node.type != Node::Type::kScalar) {
      return Fail(line_, "a key is a map or a list; if this is a {{ template }}, render it first");
    }
    const absl::StatusOr<Json> value = ResolveScalar(tree_.TextOf(node), node.tag);
    const absl::StatusOr<std::string> key = value.ok() ? KeyOfScalar(*value) : value.status();
    if (!key.ok()) return Fail(node.line, key.status().message());
    builder_.Key(*key, line_, merged);
    return true;
  }

  [[gnu::noinline]] bool Fail(int line, absl::string_view what) {
    error_ = SyntaxError(line, what);
    return false;
  }

  const YamlTree& tree_;
  AliasBudget& budget_;
  DocumentBuilder builder_;
  int depth_ = 0;
  // The line of the node that was last followed, or of the alias that led to that node.
  int line_ = 0;
  absl::Status error_;
};

}  // namespace

absl::StatusOr<std::vector<Document>> ParseYaml(absl::string_view text, YamlOptions options) {
  YamlParser parser(text, options.first_line);
  AliasBudget budget;
  std::vector<Document> documents;
  while (true) {
    const absl::StatusOr<YamlTree> tree = parser.Next();
    if (!tree.ok()) return tree.status();
    if (tree->nodes.empty()) return documents;
    absl::StatusOr<Document> document = Expander(*tree, options, budget).Run();
    if (!document.ok()) return document.status();
    documents.push_back(*std::move(document));
  }
}

absl::StatusOr<Document> ParseFirstYaml(absl::string_view text, YamlOptions options,
                                        int* ignored_from) {
  YamlParser parser(text, options.first_line);
  const absl::StatusOr<YamlTree> tree = parser.Next();
  if (!tree.ok()) return tree.status();
  if (ignored_from != nullptr) {
    const absl::StatusOr<YamlTree> next = parser.Next();
    *ignored_from = next.ok() && next->nodes.empty() ? 0 : parser.line();
  }
  AliasBudget budget;
  return Expander(*tree, options, budget).Run();
}

}  // namespace pinnace
