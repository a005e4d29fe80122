#pragma once

#include <vector>

#include "libs/object/object.h"
#include "libs/object/object_table.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"

namespace pinnace::controller_manager {

inline constexpr char kSliceManagerLabel[] = "endpointslice.kubernetes.io/managed-by";
inline constexpr char kSliceManager[] = "endpointslice-controller.k8s.io";
inline constexpr int kEndpointsPerSlice = 100;

// Returns whether the Service's endpoints are pods. If they are not, the user writes its slices.
bool SelectsPods(const v1::ServiceSpec& service);

struct SliceView {
  const Object& service;
  std::vector<ObjectPtr> pods;    // The pods that the Service selects.
  std::vector<ObjectPtr> slices;  // The Service's slices that this controller manages.
  const ObjectTable& nodes;
};

struct SlicePlan {
  std::vector<v1::EndpointSlice> create;
  std::vector<v1::EndpointSlice> update;
  std::vector<ObjectPtr> remove;
};

// Plans the EndpointSlices of one Service. Every node reads each slice that is written, so the plan
// minimises writes, even if that leaves slices partly empty. Pods share a slice only if their
// target ports have the same numbers. Among such pods:
//
//   1. an endpoint stays in the slice that it is in;
//   2. new endpoints fill the slices that must be written anyway;
//   3. the rest go to the fullest slice with room for them all, or else to new slices;
//   4. a slice left empty is used in place of a new one, or else removed.
//
// A Service that selects no pod has one empty slice, to show that it has been synced.
SlicePlan PlanSlices(const SliceView& view);

}  // namespace pinnace::controller_manager
