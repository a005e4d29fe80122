#include "services/controller-manager/endpoints/slice_plan.h"

#include <deque>
#include <map>
#include <string>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/services.h"
#include "services/controller-manager/endpoints/pod_endpoint.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kHeadlessLabel[] = "service.kubernetes.io/headless";

using SlicePorts = google::protobuf::RepeatedPtrField<v1::EndpointPort>;

// A slice as it is to be.
struct SliceDraft {
  v1::EndpointSlice slice;
  ObjectPtr stored;  // Null for a new one.
  bool changed = false;

  int room() const { return kEndpointsPerSlice - slice.endpoints_size(); }
};

// The endpoints and slices that have the same ports.
struct PortGroup {
  SlicePorts ports;
  absl::btree_map<absl::string_view, v1::Endpoint> unplaced;  // By the pod's name.
  std::vector<SliceDraft> drafts;
};

using PortGroups = std::map<std::string, PortGroup>;  // By PortsKey().

std::string PortsKey(const SlicePorts& ports) {
  std::string key;
  for (const v1::EndpointPort& port : ports) {
    absl::StrAppend(&key, port.name(), " ", port.protocol(), " ", port.port(), " ",
                    port.app_protocol(), "\n");
  }
  return key;
}

SlicePorts PortsFor(const v1::ServiceSpec& service, const std::vector<int>& numbers) {
  SlicePorts ports;
  for (int i = 0; i < service.ports_size(); ++i) {
    if (numbers[i] == 0) continue;
    const v1::ServicePort& front = service.ports(i);
    v1::EndpointPort& port = *ports.Add();
    port.set_name(front.name());
    port.set_protocol(front.protocol());
    port.set_port(numbers[i]);
    if (front.has_app_protocol()) port.set_app_protocol(front.app_protocol());
  }
  return ports;
}

PortGroups WantedEndpoints(const SliceView& view, const v1::Service& service) {
  PortGroups groups;
  std::map<std::vector<int>, PortGroup*> by_numbers;
  for (const ObjectPtr& pod : view.pods) {
    if (EndpointAddressOf(*pod).empty()) continue;
    const ObjectPtr& node = view.nodes.Find("", pod->node_name());
    if (!node && !service.spec().publish_not_ready_addresses()) continue;

    const std::vector<int> numbers = TargetPortsOf(*pod, service.spec());
    PortGroup*& group = by_numbers[numbers];
    if (group == nullptr) {
      SlicePorts ports = PortsFor(service.spec(), numbers);
      group = &groups[PortsKey(ports)];
      group->ports = std::move(ports);
    }
    group->unplaced[pod->name()] = EndpointOf(*pod, node.get(), service);
  }
  return groups;
}

v1::EndpointSlice BlankSlice(const Object& owner, const v1::Service& service) {
  v1::EndpointSlice slice;
  slice.set_address_type("IPv4");
  v1::ObjectMeta& metadata = *slice.mutable_metadata();
  metadata.set_namespace_(service.metadata().namespace_());
  metadata.set_generate_name(absl::StrCat(owner.name(), "-"));
  AddController(metadata, owner);

  StringMap& labels = *metadata.mutable_labels();
  labels = service.metadata().labels();
  labels[kServiceNameLabel] = service.metadata().name();
  labels[kSliceManagerLabel] = kSliceManager;
  labels.erase(kHeadlessLabel);
  if (IsHeadless(service.spec())) labels[kHeadlessLabel] = "";
  return slice;
}

// Brings up to date the endpoints that the slice may keep, and drops the others.
void KeepWanted(SliceDraft& draft, PortGroup& group) {
  google::protobuf::RepeatedPtrField<v1::Endpoint> held;
  held.Swap(draft.slice.mutable_endpoints());
  for (const v1::Endpoint& endpoint : held) {
    auto wanted = group.unplaced.extract(endpoint.target_ref().name());
    draft.changed = draft.changed || wanted.empty() ||
                    wanted.mapped().SerializeAsString() != endpoint.SerializeAsString();
    if (!wanted.empty()) *draft.slice.add_endpoints() = std::move(wanted.mapped());
  }
}

void FillSlice(SliceDraft& draft, PortGroup& group) {
  while (draft.room() > 0 && !group.unplaced.empty()) {
    *draft.slice.add_endpoints() = std::move(group.unplaced.begin()->second);
    group.unplaced.erase(group.unplaced.begin());
    draft.changed = true;
  }
}

SliceDraft* FullestWithRoom(std::vector<SliceDraft>& drafts, size_t needed) {
  SliceDraft* fullest = nullptr;
  for (SliceDraft& draft : drafts) {
    if (std::cmp_less(draft.room(), needed)) continue;
    if (fullest == nullptr || draft.room() < fullest->room()) fullest = &draft;
  }
  return fullest;
}

class SlicePlanner {
 public:
  SlicePlanner(const SliceView& view, const v1::Service& service)
      : view_(view),
        blank_(BlankSlice(view.service, service)),
        groups_(WantedEndpoints(view, service)) {}

  SlicePlan Plan() && {
    for (const ObjectPtr& stored : view_.slices) Review(stored);
    if (groups_.empty()) Emit(EmptySlice(SlicePorts()));
    for (auto& [key, group] : groups_) Place(group);
    for (SliceDraft& spare : spares_) plan_.remove.push_back(std::move(spare.stored));
    return std::move(plan_);
  }

 private:
  void Review(const ObjectPtr& stored) {
    if (stored->terminating()) return;
    SliceDraft draft{stored->As<v1::EndpointSlice>(), stored};
    const Owner* owner = stored->controller();
    if (owner == nullptr && view_.service.terminating()) {
      return;  // It is being orphaned.
    }
    if (owner == nullptr || owner->uid != view_.service.uid() ||
        draft.slice.address_type() != blank_.address_type()) {
      plan_.remove.push_back(stored);
      return;
    }
    if (stored->labels() != Labels(blank_.metadata().labels())) {
      *draft.slice.mutable_metadata()->mutable_labels() = blank_.metadata().labels();
      draft.changed = true;
    }
    if (const auto found = groups_.find(PortsKey(draft.slice.ports())); found != groups_.end()) {
      KeepWanted(draft, found->second);
      if (!draft.slice.endpoints().empty()) return found->second.drafts.push_back(std::move(draft));
    }
    spares_.push_back(std::move(draft));
  }

  void Place(PortGroup& group) {
    for (SliceDraft& draft : group.drafts) {
      if (draft.changed) FillSlice(draft, group);
    }
    while (!group.unplaced.empty()) {
      SliceDraft* draft = FullestWithRoom(group.drafts, group.unplaced.size());
      if (draft == nullptr) draft = &group.drafts.emplace_back(EmptySlice(group.ports));
      FillSlice(*draft, group);
    }
    for (SliceDraft& draft : group.drafts) Emit(std::move(draft));
  }

  SliceDraft EmptySlice(const SlicePorts& ports) {
    SliceDraft draft{blank_};
    if (!spares_.empty()) {
      draft = std::move(spares_.front());
      spares_.pop_front();
    }
    draft.changed = draft.changed || !draft.slice.endpoints().empty() ||
                    PortsKey(draft.slice.ports()) != PortsKey(ports);
    draft.slice.clear_endpoints();
    *draft.slice.mutable_ports() = ports;
    return draft;
  }

  void Emit(SliceDraft draft) {
    if (draft.stored) {
      if (draft.changed) plan_.update.push_back(std::move(draft.slice));
    } else if (!view_.service.terminating()) {  // Its deletion may be waiting for its slices to go.
      plan_.create.push_back(std::move(draft.slice));
    }
  }

  const SliceView& view_;
  const v1::EndpointSlice blank_;
  PortGroups groups_;
  std::deque<SliceDraft> spares_;  // Stored slices that have no endpoint to keep.
  SlicePlan plan_;
};

}  // namespace

bool SelectsPods(const v1::ServiceSpec& service) {
  return !service.selector().empty() && !IsExternalName(service);
}

SlicePlan PlanSlices(const SliceView& view) {
  const auto service = view.service.As<v1::Service>();
  // Slices from when it had a selector would go on naming addresses that other pods inherit.
  if (!SelectsPods(service.spec())) return {.remove = view.slices};
  return SlicePlanner(view, service).Plan();
}

}  // namespace pinnace::controller_manager
