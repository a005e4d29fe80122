#include "libs/codec/patch/field_set.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/patch/extent.h"
#include "libs/codec/patch/patch_errors.h"
#include "libs/text/json.h"

namespace pinnace {
namespace {

// Returns `step` with its JSON spelled canonically, or nothing if it is malformed.
std::optional<std::string> CanonicalStep(absl::string_view step) {
  if (step.size() < 2 || step[1] != ':') return std::nullopt;
  if (step[0] != 'k' && step[0] != 'v') return std::string(step);
  const absl::StatusOr<Json> value = ParseJson(step.substr(2));
  if (!value.ok() || (step[0] == 'k' && !value->is_object())) return std::nullopt;
  return absl::StrCat(step.substr(0, 2), WriteJson(*value, kCanonicalJson));
}

std::optional<FieldSet> ReadFieldsV1(const Json& json) {
  if (!json.is_object()) return std::nullopt;
  if (json.get_object().empty()) return FieldSet::Leaf();
  FieldSet set;
  for (const auto& member : json.get_object()) {
    if (member.key() == ".") {
      set.set_has_self(true);
      continue;
    }
    const std::optional<std::string> step = CanonicalStep(View(member.key()));
    std::optional<FieldSet> child = ReadFieldsV1(member.value());
    if (!step || !child) return std::nullopt;
    set.Add(*step, *std::move(child));
  }
  return set;
}

void WriteFieldsV1(const FieldSet& set, std::string& out) {
  out += '{';
  if (set.has_self() && !set.children().empty()) out += R"(".":{})";
  for (const auto& [step, child] : set.children()) {
    if (out.back() != '{') out += ',';
    AppendJsonString(step, out);
    out += ':';
    WriteFieldsV1(child, out);
  }
  out += '}';
}

// Returns a step as a conflict's message spells it: .image, [name="web"] or [="a"].
std::string SpellStep(absl::string_view step) {
  const absl::string_view rest = step.substr(2);
  if (step[0] == 'f') return absl::StrCat(".", Excerpt(rest));
  if (step[0] == 'v') return absl::StrCat("[=", Excerpt(rest), "]");
  const absl::StatusOr<Json> keys = ParseJson(rest);
  if (!keys.ok() || !keys->is_object()) return absl::StrCat("[", Excerpt(rest), "]");
  std::string text;
  for (const auto& key : keys->get_object()) {
    absl::StrAppend(&text, text.empty() ? "" : ",", View(key.key()), "=", WriteJson(key.value()));
  }
  return absl::StrCat("[", Excerpt(text), "]");
}

// Kubernetes lists the paths that end at each level before those that go deeper.
void ListPaths(const FieldSet& set, const std::string& prefix, std::vector<std::string>& paths) {
  for (const auto& [step, child] : set.children()) {
    if (child.has_self()) paths.push_back(prefix + SpellStep(step));
  }
  for (const auto& [step, child] : set.children()) {
    if (!child.children().empty()) ListPaths(child, prefix + SpellStep(step), paths);
  }
}

}  // namespace

FieldSet FieldSet::Leaf() {
  FieldSet set;
  set.has_self_ = true;
  return set;
}

std::optional<FieldSet> FieldSet::FromFieldsV1(absl::string_view text) {
  const absl::StatusOr<Json> json = ParseJson(text);
  if (!json.ok() || ExtentOf(*json).depth > kMaxDepth) return std::nullopt;
  std::optional<FieldSet> set = ReadFieldsV1(*json);
  if (set) set->has_self_ = false;  // The root is never a member.
  return set;
}

std::string FieldSet::ToFieldsV1() const {
  std::string text;
  WriteFieldsV1(*this, text);
  return text;
}

const FieldSet* FieldSet::Find(absl::string_view step) const {
  const auto found = children_.find(step);
  return found == children_.end() ? nullptr : &found->second;
}

void FieldSet::Add(FieldSet other) {
  has_self_ |= other.has_self_;
  if (children_.size() < other.children_.size()) children_.swap(other.children_);
  children_.merge(other.children_);  // The steps that both sets have stay in `other`.
  for (auto& [step, child] : other.children_) children_[step].Add(std::move(child));
}

void FieldSet::Add(absl::string_view step, FieldSet other) {
  if (!other.empty()) children_[std::string(step)].Add(std::move(other));
}

FieldSet FieldSet::Take(absl::string_view step) {
  const auto found = children_.find(step);
  if (found == children_.end()) return {};
  return std::move(children_.extract(found).mapped());
}

void FieldSet::Subtract(const FieldSet& other) {
  has_self_ = has_self_ && !other.has_self_;
  // Iterate over the smaller set.
  if (children_.size() <= other.children_.size()) {
    for (auto child = children_.begin(); child != children_.end();) {
      if (const FieldSet* paths = other.Find(child->first)) child->second.Subtract(*paths);
      if (child->second.empty()) {
        child = children_.erase(child);
      } else {
        ++child;
      }
    }
    return;
  }
  for (const auto& [step, paths] : other.children_) {
    const auto child = children_.find(step);
    if (child == children_.end()) continue;
    child->second.Subtract(paths);
    if (child->second.empty()) children_.erase(child);
  }
}

FieldSet FieldSet::Intersection(const FieldSet& other) const {
  if (other.children_.size() < children_.size()) return other.Intersection(*this);
  FieldSet both;
  both.has_self_ = has_self_ && other.has_self_;
  for (const auto& [step, child] : children_) {
    if (const FieldSet* match = other.Find(step)) both.Add(step, child.Intersection(*match));
  }
  return both;
}

std::vector<std::string> FieldSet::Paths() const {
  std::vector<std::string> paths;
  ListPaths(*this, "", paths);
  return paths;
}

}  // namespace pinnace
