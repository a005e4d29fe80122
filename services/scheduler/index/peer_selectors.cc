#include "services/scheduler/index/peer_selectors.h"

#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/views/workloads.h"
#include "pinnace/v1/service.pb.h"

namespace pinnace::scheduler {
namespace {

std::string OwnerKey(absl::string_view api_version, absl::string_view kind, absl::string_view ns,
                     absl::string_view name) {
  return absl::StrCat(api_version, " ", kind, " ", ns, " ", name);
}

std::string OwnerKey(const Object& owner) {
  return OwnerKey(owner.kind().ApiVersion(), owner.kind().name, owner.ns(), owner.name());
}

Selector SelectorOfService(const ObjectPtr& service) {
  if (service == nullptr) return {};
  return Selector::FromEqualities(
      Object::Parsed<v1::ServiceSpec>(service->spec_bytes()).selector());
}

std::string ServiceKey(absl::string_view ns, absl::string_view key, absl::string_view value) {
  return absl::StrCat(ns, " ", key, "=", value);
}

std::string ServiceKey(absl::string_view ns, const Selector& selector) {
  const Requirement& first = selector.requirements().front();
  return ServiceKey(ns, first.key, first.values.front());
}

}  // namespace

void PeerSelectors::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after ? *after : *before;
  if (&object.kind() == &kinds::kService) {
    ApplyToService(before, after);
  } else if (after == nullptr) {
    by_owner_.erase(OwnerKey(*before));
  } else if (before == nullptr || before->spec_bytes() != after->spec_bytes()) {
    by_owner_[OwnerKey(*after)] = SelectorOf(*after);
  }
}

// A Service without a selector has no say in which pods are peers.
void PeerSelectors::ApplyToService(const ObjectPtr& before, const ObjectPtr& after) {
  if (const Selector selector = SelectorOfService(before); !selector.empty()) {
    const std::string key = ServiceKey(before->ns(), selector);
    services_[key].erase(before->name());
    if (services_[key].empty()) services_.erase(key);
  }
  if (const Selector selector = SelectorOfService(after); !selector.empty()) {
    services_[ServiceKey(after->ns(), selector)][after->name()] = selector;
  }
}

const Selector& PeerSelectors::For(const Object& pod) {
  const Selector& of_owner = OfOwner(pod);
  if (services_.empty()) return of_owner;
  std::vector<Requirement> all = of_owner.requirements();
  for (const auto& [key, value] : pod.labels()) {
    const auto filed = services_.find(ServiceKey(pod.ns(), key, value));
    if (filed == services_.end()) continue;
    for (const auto& [name, selector] : filed->second) {
      if (!selector.Matches(pod.labels())) continue;
      for (const Requirement& each : selector.requirements()) {
        if (!absl::c_linear_search(all, each)) all.push_back(each);
      }
    }
  }
  joined_ = Selector(std::move(all));
  return joined_;
}

const Selector& PeerSelectors::OfOwner(const Object& pod) const {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return none_;
  const auto found =
      by_owner_.find(OwnerKey(owner->api_version, owner->kind, pod.ns(), owner->name));
  return found == by_owner_.end() ? none_ : found->second;
}

}  // namespace pinnace::scheduler
