#pragma once

#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"
#include "tests/support/builders.h"

// The objects behind the port 443 of the Service default/hook, for tests.
namespace pinnace::api_server {

inline v1::Service HookService(
    absl::string_view spec = "ports { name: 'metrics' port: 80 } ports { name: 'tls' port: 443 }") {
  return test::FromText<v1::Service>(absl::StrCat("metadata { name: 'hook' } spec { ", spec, " }"));
}

inline v1::EndpointSlice HookSlice(int target_port, absl::string_view endpoints) {
  return test::FromText<v1::EndpointSlice>(absl::StrCat(
      "metadata { name: 'hook-1' labels { key: 'kubernetes.io/service-name' value: 'hook' } } ",
      "address_type: 'IPv4' ports { name: 'metrics' port: 1 } ",
      "ports { name: 'tls' port: ", target_port, " } ", endpoints));
}

inline std::string EndpointOfPod(absl::string_view pod, absl::string_view more = "") {
  return absl::StrCat("endpoints { addresses: '192.0.2.1' target_ref { kind: 'Pod' name: '", pod,
                      "' } ", more, " } ");
}

inline v1::Node NodeWithAgent(const std::string& name, int agent_port) {
  return test::MakeNode(
      name, {},
      absl::StrCat("status { addresses { type: 'InternalIP' address: '127.0.0.1' } ",
                   "daemon_endpoints { kubelet_endpoint { port: ", agent_port, " } } }"));
}

inline v1::Pod PodOnNode(const std::string& name, absl::string_view node) {
  return test::MakePod(name, {}, absl::StrCat("spec { node_name: '", node, "' }"));
}

}  // namespace pinnace::api_server
