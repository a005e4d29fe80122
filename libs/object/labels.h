#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>
#include <google/protobuf/map.h>

namespace pinnace {

using StringMap = google::protobuf::Map<std::string, std::string>;

// A view of a set of labels, sorted by key. It does not own the text.
class Labels {
 public:
  using Label = std::pair<absl::string_view, absl::string_view>;

  Labels() = default;
  explicit Labels(std::vector<Label> labels);
  explicit Labels(const StringMap& labels);

  // Returns the value of the label `key`, or nothing if there is no such label.
  std::optional<absl::string_view> Find(absl::string_view key) const;

  auto begin() const { return labels_.begin(); }
  auto end() const { return labels_.end(); }
  bool empty() const { return labels_.empty(); }
  size_t size() const { return labels_.size(); }

  friend bool operator==(const Labels&, const Labels&) = default;

 private:
  std::vector<Label> labels_;
};

}  // namespace pinnace
