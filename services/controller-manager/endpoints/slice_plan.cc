#include "services/controller-manager/endpoints/slice_plan.h"

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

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

// A slice as the plan will leave it.
struct SliceDraft {
  v1::EndpointSlice slice;
  ObjectPtr stored;      // Null if the slice is yet to be created.
  bool changed = false;  // Whether `slice` differs from `stored`.

  int room() const { return kEndpointsPerSlice - slice.endpoints_size(); }
};

// The endpoints and slices that have the same ports.
struct PortGroup {
  SlicePorts ports;
  // The wanted endpoints that are in no draft yet, by the pod's name.
  absl::btree_map<absl::string_view, v1::Endpoint> unplaced;
  std::vector<SliceDraft> drafts;
};

using PortGroups = std::map<std::string, PortGroup>;  // By PortsKey().

// Returns a text that is equal for equal lists of ports.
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
    const v1::ServicePort& service_port = service.ports(i);
    v1::EndpointPort& port = *ports.Add();
    port.set_name(service_port.name());
    port.set_protocol(service_port.protocol());
    port.set_port(numbers[i]);
    if (service_port.has_app_protocol()) port.set_app_protocol(service_port.app_protocol());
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

// Returns a slice of the Service with no ports and no endpoints. `owner` is the stored form of
// `service`.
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

// Updates the draft's endpoints that are still wanted, and drops the others.
void KeepWantedEndpoints(SliceDraft& draft, PortGroup& group) {
  google::protobuf::RepeatedPtrField<v1::Endpoint> stored_endpoints;
  stored_endpoints.Swap(draft.slice.mutable_endpoints());
  for (const v1::Endpoint& endpoint : stored_endpoints) {
    auto wanted = group.unplaced.extract(endpoint.target_ref().name());
    if (wanted.empty()) {
      draft.changed = true;
      continue;
    }
    draft.changed =
        draft.changed || wanted.mapped().SerializeAsString() != endpoint.SerializeAsString();
    *draft.slice.add_endpoints() = std::move(wanted.mapped());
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
    for (const ObjectPtr& stored : view_.slices) ReconcileStoredSlice(stored);
    if (groups_.empty()) AddToPlan(TakeEmptySlice(SlicePorts()));
    for (auto& [key, group] : groups_) PlaceEndpoints(group);
    for (SliceDraft& spare : spares_) plan_.remove.push_back(std::move(spare.stored));
    return std::move(plan_);
  }

 private:
  // Puts a stored slice in its port group if it keeps any endpoint, and among the spares if it
  // keeps none. A slice that the Service cannot use is removed.
  void ReconcileStoredSlice(const ObjectPtr& stored) {
    if (stored->terminating()) return;
    SliceDraft draft{stored->As<v1::EndpointSlice>(), stored};
    const Owner* owner = stored->controller();
    const bool being_orphaned = owner == nullptr && view_.service.terminating();
    if (being_orphaned) return;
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
      PortGroup& group = found->second;
      KeepWantedEndpoints(draft, group);
      if (!draft.slice.endpoints().empty()) {
        group.drafts.push_back(std::move(draft));
        return;
      }
    }
    spares_.push_back(std::move(draft));
  }

  void PlaceEndpoints(PortGroup& group) {
    for (SliceDraft& draft : group.drafts) {
      if (draft.changed) FillSlice(draft, group);
    }
    while (!group.unplaced.empty()) {
      SliceDraft* draft = FullestWithRoom(group.drafts, group.unplaced.size());
      if (draft == nullptr) draft = &group.drafts.emplace_back(TakeEmptySlice(group.ports));
      FillSlice(*draft, group);
    }
    for (SliceDraft& draft : group.drafts) AddToPlan(std::move(draft));
  }

  // Returns a draft with these ports and no endpoints: a spare if there is one, or else a new
  // slice.
  SliceDraft TakeEmptySlice(const SlicePorts& ports) {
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

  void AddToPlan(SliceDraft draft) {
    if (draft.stored) {
      if (draft.changed) plan_.update.push_back(std::move(draft.slice));
    } else if (!view_.service.terminating()) {
      // A Service that is being deleted gets no new slice, as it may be waiting for its slices to
      // go.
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
  // A Service that has lost its selector loses its slices, which would go on naming addresses that
  // other pods inherit.
  if (!SelectsPods(service.spec())) return {.remove = view.slices};
  return SlicePlanner(view, service).Plan();
}

}  // namespace pinnace::controller_manager
