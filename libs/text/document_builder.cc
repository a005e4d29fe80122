#include "libs/text/document_builder.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

constexpr size_t kMaxPathBytes = 512;

void MergeInto(Json& earlier, Json& later) {
  if (!earlier.is_object() || !later.is_object()) {
    earlier = std::move(later);
    return;
  }
  for (auto& member : later.get_object()) {
    MergeInto(earlier.get_object()[member.key()], member.value());
  }
}

}  // namespace

void DocumentBuilder::Open(Json container, int line) {
  const LineMap::Node node = RecordLine(line);
  open_.push_back({.value = std::move(container), .node = node});
}

void DocumentBuilder::Close() {
  Json value = std::move(open_.back().value);
  open_.pop_back();
  Store(std::move(value));
}

void DocumentBuilder::Key(absl::string_view key, int line, bool merged) {
  Container& object = open_.back();
  object.key.assign(key.data(), key.size());
  object.has_merged_keys |= merged;
  if (options_.record_lines) object.key_node = document_.lines.Add(object.node, key, line);
  if (document_.duplicates.size() < kMaxProblems &&
      object.value.get_object().contains(object.key)) {
    document_.duplicates.push_back({Path(), line, object.has_merged_keys});
  }
}

void DocumentBuilder::Add(Json scalar, int line) {
  RecordLine(line);
  Store(std::move(scalar));
}

void DocumentBuilder::RefineLine(int line) {
  const Container& innermost = open_.back();
  const bool has_key = open_.size() > 1 && open_[open_.size() - 2].value.is_object();
  if (options_.record_lines && !has_key && innermost.value.get_object().empty()) {
    document_.lines.SetLine(innermost.node, line);
  }
}

// Records the line of the next value, and returns its node. A member of an object has the line of
// its key.
LineMap::Node DocumentBuilder::RecordLine(int line) {
  if (!options_.record_lines) return LineMap::kRoot;
  if (open_.empty()) {
    document_.lines.SetLine(LineMap::kRoot, line);
    return LineMap::kRoot;
  }
  const Container& parent = open_.back();
  if (parent.value.is_object()) return parent.key_node;
  return document_.lines.Add(parent.node, absl::StrCat(parent.value.get_array().size()), line);
}

void DocumentBuilder::Store(Json value) {
  if (open_.empty()) {
    document_.value = std::move(value);
  } else if (Container& parent = open_.back(); parent.value.is_array()) {
    parent.value.get_array().push_back(std::move(value));
  } else if (options_.merge_repeated_objects) {
    MergeInto(parent.value.get_object()[parent.key], value);
  } else {
    parent.value.get_object()[parent.key] = std::move(value);
  }
}

std::string DocumentBuilder::Path() const {
  std::string path;
  for (const Container& container : open_) {
    if (path.size() > kMaxPathBytes) return path + "...";
    if (container.value.is_array()) {
      absl::StrAppend(&path, "[", container.value.get_array().size(), "]");
    } else {
      absl::StrAppend(&path, path.empty() ? "" : ".", Truncate(container.key, kMaxPathBytes));
    }
  }
  return path;
}

absl::Status SyntaxError(int line, absl::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", what));
}

Json IntegerIfWhole(double number) {
  if (std::trunc(number) == number && std::abs(number) < 0x1p63) {
    return static_cast<int64_t>(number);
  }
  return number;
}

}  // namespace pinnace
