#include "tools/pinnace/cluster/node_flags.h"

#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/object/quantity.h"
#include "libs/object/well_known.h"

namespace pinnace::cli {
namespace {

std::vector<std::string> SplitAtCommas(const std::vector<std::string>& values) {
  return absl::StrSplit(absl::StrJoin(values, ","), ',', absl::SkipEmpty());
}

std::pair<std::string, std::string> SplitOnce(const std::string& text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

absl::Status FlagError(absl::string_view flag, absl::string_view value, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(flag, " \"", value, "\": ", problem));
}

absl::Status SetCapacity(v1::Node& node, const std::string& resource, const std::string& amount) {
  if (amount.empty()) return absl::OkStatus();
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(amount);
  if (!quantity.ok() || quantity->sign() < 0) {
    return FlagError("--" + resource, amount, "expected an amount such as 4, 500m or 16Gi");
  }
  (*node.mutable_status()->mutable_capacity())[resource].set_value(quantity->ToString());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Node> NodeFromFlags(const NodeFlags& flags) {
  v1::Node node;
  node.mutable_metadata()->set_name(flags.name);
  for (const std::string& label : SplitAtCommas(flags.labels)) {
    if (!absl::StrContains(label, '=')) return FlagError("--label", label, "expected KEY=VALUE");
    const auto [key, value] = SplitOnce(label, '=');
    (*node.mutable_metadata()->mutable_labels())[key] = value;
  }
  for (const std::string& text : SplitAtCommas(flags.taints)) {
    const auto [key_and_value, effect] = SplitOnce(text, ':');
    const auto [key, value] = SplitOnce(key_and_value, '=');
    if (effect.empty()) {
      return FlagError("--taint", text, "expected KEY[=VALUE]:EFFECT, such as gpu=true:NoSchedule");
    }
    if (key == kNotReadyTaint || key == kUnreachableTaint) {
      return FlagError("--taint", text,
                       "the cluster sets this one itself; try `pinnace node stop`");
    }
    v1::Taint& taint = *node.mutable_spec()->add_taints();
    taint.set_key(key);
    taint.set_value(value);
    taint.set_effect(effect);
  }
  absl::Status status = SetCapacity(node, "cpu", flags.cpu);
  status.Update(SetCapacity(node, "memory", flags.memory));
  if (flags.pods) status.Update(SetCapacity(node, "pods", absl::StrCat(*flags.pods)));
  if (!status.ok()) return status;
  return node;
}

}  // namespace pinnace::cli
