#include "services/api-server/registry/built_ins.h"

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/priority_class.pb.h"
#include "pinnace/v1/service.pb.h"
#include "services/api-server/registry/service_allocations.h"

namespace pinnace::api_server {
namespace {

constexpr char kApiServiceName[] = "kubernetes";
constexpr char kDefaultAccountName[] = "default";

Write ToCreateEmpty(const Kind& kind, absl::string_view ns, absl::string_view name) {
  return {.kind = &kind, .key = {std::string(ns), std::string(name)}, .action = Write::Create{}};
}

void AddSystemNamespaces(const Store& store, std::vector<Write>& writes) {
  for (const char* name :
       {kDefaultNamespace, kSystemNamespace, kPublicNamespace, kNodeLeaseNamespace}) {
    if (store.Latest(kinds::kNamespace, "", name)) continue;
    writes.push_back(ToCreateEmpty(kinds::kNamespace, "", name));
    writes.push_back(ToCreateEmpty(kinds::kServiceAccount, name, kDefaultAccountName));
  }
}

void AddDefaultAccount(const Store& store, absl::string_view ns, std::vector<Write>& writes) {
  const ObjectPtr home = store.Latest(kinds::kNamespace, "", ns);
  if (!home || home->terminating()) return;
  if (store.Latest(kinds::kServiceAccount, ns, kDefaultAccountName)) return;
  writes.push_back(ToCreateEmpty(kinds::kServiceAccount, ns, kDefaultAccountName));
}

void AddApiService(const Store& store, std::vector<Write>& writes) {
  if (store.Latest(kinds::kService, kDefaultNamespace, kApiServiceName)) return;
  v1::Service service;
  v1::ObjectMeta& metadata = *service.mutable_metadata();
  metadata.set_namespace_(kDefaultNamespace);
  metadata.set_name(kApiServiceName);
  (*metadata.mutable_labels())["component"] = "apiserver";
  (*metadata.mutable_labels())["provider"] = "kubernetes";
  service.mutable_spec()->set_cluster_ip(ClusterIpOf(1));
  v1::ServicePort& port = *service.mutable_spec()->add_ports();
  port.set_name("https");
  port.set_port(443);
  port.mutable_target_port()->set_int_val(6443);
  writes.push_back(Write::ToCreate(service));
}

void AddSystemPriorities(const Store& store, std::vector<Write>& writes) {
  for (const char* name : kBuiltInPriorityClasses) {
    if (store.Latest(kinds::kPriorityClass, "", name)) continue;
    v1::PriorityClass priority;
    priority.mutable_metadata()->set_name(name);
    priority.set_value(FindBuiltInPriorityClass(name).value_or(PriorityGrant()).priority);
    priority.set_description("For pods that the cluster or a node cannot do without.");
    writes.push_back(Write::ToCreate(priority));
  }
}

}  // namespace

std::vector<Write> MissingBuiltIns(const Store& store) {
  std::vector<Write> writes;
  AddSystemNamespaces(store, writes);
  AddApiService(store, writes);
  AddSystemPriorities(store, writes);
  for (const auto& [key, ns] : store.objects(kinds::kNamespace)) {
    AddDefaultAccount(store, key.name, writes);
  }
  return writes;
}

std::vector<Write> MissingBuiltIns(const Store& store, const std::vector<Change>& changes) {
  std::vector<Write> writes;
  for (const auto& [before, object, removed] : changes) {
    const Kind* kind = &object->kind();
    if (kind == &kinds::kNamespace) {
      removed ? AddSystemNamespaces(store, writes)
              : AddDefaultAccount(store, object->name(), writes);
    } else if (removed && kind == &kinds::kServiceAccount) {
      AddDefaultAccount(store, object->ns(), writes);
    } else if (removed && kind == &kinds::kService) {
      AddApiService(store, writes);
    }
  }
  return writes;
}

}  // namespace pinnace::api_server
