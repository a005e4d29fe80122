// Prefers the nodes that have the pod's images already. An image counts for its size times the
// share of nodes that have it, so that pods do not pile up on the one node that pulled it first.
// The sum scores 0 up to 23 MiB, and 100 from 1000 MiB for each container.

#include <algorithm>
#include <memory>
#include <vector>

#include <absl/algorithm/container.h>

#include "libs/base/saturating_add.h"
#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

constexpr int64_t kMinBytes = int64_t{23} << 20;
constexpr int64_t kMaxBytesPerContainer = int64_t{1000} << 20;

class ImageLocality final : public Rule {
 public:
  explicit ImageLocality(const ClusterIndex& index) : index_(index) {}

  absl::string_view name() const override { return "ImageLocality"; }

  bool Score(const Candidate& candidate, const FeasibleNodes& nodes,
             absl::Span<int32_t> scores) const override {
    std::vector<int64_t> sums;
    for (const std::string& image : candidate.pod.images) {
      const NodeImages::Sizes* holders = index_.images().Find(image);
      if (holders == nullptr) continue;
      const auto size =
          static_cast<double>(std::clamp<int64_t>(SizeOf(*holders), 0, int64_t{1} << 60));
      const double spread =
          static_cast<double>(holders->size()) / static_cast<double>(index_.nodes().all().size());
      sums.resize(index_.nodes().id_limit());
      for (const auto& [node, own_size] : *holders) {
        sums[node] = SaturatingAdd(sums[node], static_cast<int64_t>(size * spread));
      }
    }
    if (sums.empty()) return false;
    const int64_t most = kMaxBytesPerContainer * std::ssize(candidate.pod.images);
    for (size_t i = 0; i < scores.size(); ++i) {
      const int64_t sum = std::clamp(sums[nodes.list[i]], kMinBytes, most);
      scores[i] = static_cast<int32_t>(kMaxScore * (sum - kMinBytes) / (most - kMinBytes));
    }
    return true;
  }

 private:
  // Returns an image's size. If nodes disagree on it, Kubernetes believes the node that it saw
  // first, which is the first by name.
  int64_t SizeOf(const NodeImages::Sizes& holders) const {
    const int64_t any = holders.begin()->second;
    if (absl::c_all_of(holders, [&](const auto& each) { return each.second == any; })) {
      return any;
    }
    const auto by_name = [this](const auto& a, const auto& b) {
      return index_.nodes().name(a.first) < index_.nodes().name(b.first);
    };
    return absl::c_min_element(holders, by_name)->second;
  }

  const ClusterIndex& index_;
};

}  // namespace

std::unique_ptr<Rule> MakeImageLocality(const ClusterIndex& index, const RuleOptions& /*options*/) {
  return std::make_unique<ImageLocality>(index);
}

}  // namespace pinnace::scheduler
