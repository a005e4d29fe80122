#include "services/scheduler/index/pod_sets.h"

#include <limits>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/scheduler/index/tally.h"

namespace pinnace::scheduler {
namespace {

// The keys of postings. The posting for "has this label key" uses the label key itself. That cannot
// clash with the keys below, because a label key is never empty, and never holds '=' or '@'.
constexpr char kEveryPod[] = "";
std::string NamespacePosting(absl::string_view ns) { return absl::StrCat("@", ns); }
std::string LabelPosting(absl::string_view key, absl::string_view value) {
  return absl::StrCat(key, "=", value);
}

// Returns alternative lists of postings. Within each list, every pod that `matcher` matches is
// under one of the postings.
std::vector<std::vector<std::string>> PossibleAnchors(const PodMatcher& matcher) {
  std::vector<std::vector<std::string>> choices;
  if (!matcher.selector) return {std::vector<std::string>()};
  for (const Requirement& requirement : matcher.selector->requirements()) {
    if (requirement.op == Requirement::Operator::kExists) choices.push_back({requirement.key});
    if (requirement.op != Requirement::Operator::kIn) continue;
    std::vector<std::string>& keys = choices.emplace_back();
    for (const auto& value : requirement.values) {
      keys.push_back(LabelPosting(requirement.key, value));
    }
  }
  if (!matcher.namespace_selector) {
    std::vector<std::string>& keys = choices.emplace_back();
    for (const std::string& ns : matcher.namespaces) keys.push_back(NamespacePosting(ns));
  }
  return choices;
}

std::string TextOf(const std::optional<Selector>& selector) {
  return selector ? absl::StrCat("{", selector->ToString(), "}") : "{-}";
}

}  // namespace

std::string LabelClassKey(const Object& pod) {
  std::string key(pod.ns());
  for (const auto& [name, value] : pod.labels()) absl::StrAppend(&key, ",", name, "=", value);
  return key;
}

LabelClass::LabelClass(PodSetIndex& index, absl::string_view key) : index_(index) {
  const std::vector<absl::string_view> parts = absl::StrSplit(key, ',');
  ns_ = parts.front();
  postings_.reserve(2 * parts.size());
  postings_.push_back(index.PostingOf(kEveryPod));
  postings_.push_back(index.PostingOf(NamespacePosting(ns_)));
  std::vector<Labels::Label> labels;
  for (size_t i = 1; i < parts.size(); ++i) {
    const Labels::Label label = absl::StrSplit(parts[i], absl::MaxSplits('=', 1));
    postings_.push_back(index.PostingOf(label.first));
    postings_.push_back(index.PostingOf(parts[i]));
    labels.push_back(label);
  }
  labels_ = Labels(std::move(labels));
  for (const auto& posting : postings_) posting->classes.insert(this);
  JoinSets();
}

LabelClass::~LabelClass() {
  for (PodSet* set : sets_) set->members_.erase(this);
  for (const auto& posting : postings_) posting->classes.erase(this);
}

bool LabelClass::IsIn(const PodSet& set) const { return set.members_.contains(this); }

void LabelClass::Add(uint32_t node, int pods, bool terminating) {
  pods_.Add(node, pods);
  if (!terminating) live_pods_.Add(node, pods);
  for (const PodSet* set : sets_) {
    for (Tally* tally : set->tallies_) {
      if (tally->role() == Tally::Role::kMembers ||
          (tally->role() == Tally::Role::kLiveMembers && !terminating)) {
        tally->Add(node, pods);
      }
    }
  }
}

void LabelClass::CountInto(Tally& tally, int times) const {
  if (tally.role() != Tally::Role::kMembers && tally.role() != Tally::Role::kLiveMembers) return;
  const Counts& counted = tally.role() == Tally::Role::kMembers ? pods_ : live_pods_;
  for (const auto& [node, pods] : counted) {
    tally.Add(node, pods * times);
  }
}

void LabelClass::JoinSets() {
  for (const auto& posting : postings_) {
    for (PodSet* set : posting->sets) {
      if (!set->Matches(*this)) continue;
      sets_.push_back(set);
      set->members_.insert(this);
      for (Tally* tally : set->tallies_) CountInto(*tally, 1);
    }
  }
}

void LabelClass::LeaveSets() {
  for (PodSet* set : sets_) {
    set->members_.erase(this);
    for (Tally* tally : set->tallies_) CountInto(*tally, -1);
  }
  sets_.clear();
}

PodSet::PodSet(PodSetIndex& index, std::vector<PodMatcher> matchers)
    : index_(index), matchers_(std::move(matchers)) {
  for (const std::string& key : ChooseAnchors()) {
    Posting& anchor = *anchors_.emplace_back(index.PostingOf(key));
    anchor.sets.insert(this);
    for (LabelClass* pods : anchor.classes) {
      if (!Matches(*pods)) continue;
      if (members_.insert(pods).second) pods->sets_.push_back(this);
    }
  }
}

PodSet::~PodSet() {
  for (LabelClass* pods : members_) std::erase(pods->sets_, this);
  for (const auto& anchor : anchors_) anchor->sets.erase(this);
}

bool PodSet::Matches(const LabelClass& pods) const {
  return absl::c_all_of(matchers_, [&](const PodMatcher& matcher) {
    if (!matcher.selector || !matcher.selector->Matches(pods.labels())) return false;
    return absl::c_linear_search(matcher.namespaces, pods.ns()) ||
           (matcher.namespace_selector &&
            matcher.namespace_selector->Matches(index_.LabelsOfNamespace(pods.ns())));
  });
}

std::vector<std::string> PodSet::ChooseAnchors() const {
  std::vector<std::string> best = {kEveryPod};
  size_t least = std::numeric_limits<size_t>::max();
  for (const PodMatcher& matcher : matchers_) {
    for (std::vector<std::string>& keys : PossibleAnchors(matcher)) {
      // Sets count as crowding too. Otherwise all the sets that are made before their pods would
      // pick the same label.
      size_t crowd = 0;
      for (const std::string& key : keys) {
        if (const auto posting = index_.postings_.Find(key)) {
          crowd += posting->classes.size() + posting->sets.size();
        }
      }
      if (crowd < least) {
        least = crowd;
        best = std::move(keys);
      }
    }
  }
  return best;
}

std::shared_ptr<LabelClass> PodSetIndex::ClassOf(const Object& pod) {
  return classes_.Get(LabelClassKey(pod),
                      [&](absl::string_view key) { return LabelClass(*this, key); });
}

std::shared_ptr<PodSet> PodSetIndex::SetOf(std::vector<PodMatcher> matchers) {
  std::string key;
  for (const PodMatcher& matcher : matchers) {
    absl::StrAppend(&key, TextOf(matcher.selector), absl::StrJoin(matcher.namespaces, ","),
                    TextOf(matcher.namespace_selector), ";");
  }
  return sets_.Get(key, [&](absl::string_view) { return PodSet(*this, std::move(matchers)); });
}

bool PodSetIndex::SetNamespace(absl::string_view name, ObjectPtr ns) {
  const bool changed = LabelsOfNamespace(name) != (ns ? ns->labels() : no_labels_);
  if (ns == nullptr) {
    namespaces_.erase(name);
  } else {
    namespaces_[name] = std::move(ns);
  }
  if (!changed) return false;
  if (const auto posting = postings_.Find(NamespacePosting(name))) {
    for (LabelClass* pods : posting->classes) {
      pods->LeaveSets();
      pods->JoinSets();
    }
  }
  return true;
}

std::shared_ptr<Posting> PodSetIndex::PostingOf(absl::string_view key) {
  return postings_.Get(key, [](absl::string_view) { return Posting(); });
}

const Labels& PodSetIndex::LabelsOfNamespace(absl::string_view name) const {
  const auto found = namespaces_.find(name);
  return found == namespaces_.end() ? no_labels_ : found->second->labels();
}

}  // namespace pinnace::scheduler
