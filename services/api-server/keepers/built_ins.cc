#include "services/api-server/keepers/built_ins.h"

#include <string>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/priority_class.pb.h"
#include "pinnace/v1/service.pb.h"
#include "services/api-server/admission/service_pools.h"

namespace pinnace::api_server {
namespace {

constexpr absl::Duration kBuiltInCheckPeriod = absl::Seconds(10);
constexpr char kApiServiceName[] = "kubernetes";
constexpr char kDefaultAccountName[] = "default";

Write ToCreateEmpty(const Kind& kind, absl::string_view ns, absl::string_view name) {
  return {.kind = &kind, .key = {std::string(ns), std::string(name)}, .action = Write::Create{}};
}

// Each Ensure function adds to `writes` the creation of whichever of its objects are missing.

void EnsureSystemNamespaces(const Store& store, std::vector<Write>& writes) {
  for (const char* name :
       {kDefaultNamespace, kSystemNamespace, kPublicNamespace, kNodeLeaseNamespace}) {
    if (store.Latest(kinds::kNamespace, "", name)) continue;
    writes.push_back(ToCreateEmpty(kinds::kNamespace, "", name));
    writes.push_back(ToCreateEmpty(kinds::kServiceAccount, name, kDefaultAccountName));
  }
}

void EnsureDefaultAccount(const Store& store, absl::string_view ns, std::vector<Write>& writes) {
  const ObjectPtr stored_namespace = store.Latest(kinds::kNamespace, "", ns);
  if (!stored_namespace || stored_namespace->terminating()) return;
  if (store.Latest(kinds::kServiceAccount, ns, kDefaultAccountName)) return;
  writes.push_back(ToCreateEmpty(kinds::kServiceAccount, ns, kDefaultAccountName));
}

void EnsureApiService(const Store& store, std::vector<Write>& writes) {
  if (store.Latest(kinds::kService, kDefaultNamespace, kApiServiceName)) return;
  v1::Service service;
  v1::ObjectMeta& metadata = *service.mutable_metadata();
  metadata.set_namespace_(kDefaultNamespace);
  metadata.set_name(kApiServiceName);
  (*metadata.mutable_labels())["component"] = "apiserver";
  (*metadata.mutable_labels())["provider"] = "kubernetes";
  service.mutable_spec()->set_cluster_ip(ClusterIpOf(/*host_number=*/1));
  v1::ServicePort& port = *service.mutable_spec()->add_ports();
  port.set_name("https");
  port.set_port(443);
  port.mutable_target_port()->set_int_val(6443);
  writes.push_back(Write::ToCreate(service));
}

void EnsureSystemPriorityClasses(const Store& store, std::vector<Write>& writes) {
  for (const char* name : kBuiltInPriorityClasses) {
    if (store.Latest(kinds::kPriorityClass, "", name)) continue;
    v1::PriorityClass priority_class;
    priority_class.mutable_metadata()->set_name(name);
    priority_class.set_value(FindBuiltInPriorityClass(name).value_or(PriorityGrant()).priority);
    priority_class.set_description("For pods that the cluster or a node cannot do without.");
    writes.push_back(Write::ToCreate(priority_class));
  }
}

}  // namespace

void BuiltInKeeper::OnChanges(const std::vector<Change>& changes) {
  std::vector<Write> writes;
  for (const auto& [before, object, removed] : changes) {
    const Kind* kind = &object->kind();
    if (!removed) {
      if (kind == &kinds::kNamespace) EnsureDefaultAccount(store_, object->name(), writes);
    } else if (kind == &kinds::kNamespace) {
      EnsureSystemNamespaces(store_, writes);
    } else if (kind == &kinds::kServiceAccount) {
      EnsureDefaultAccount(store_, object->ns(), writes);
    } else if (kind == &kinds::kService) {
      EnsureApiService(store_, writes);
    }
  }
  Stage(std::move(writes));
}

void BuiltInKeeper::CheckAll() {
  std::vector<Write> writes;
  EnsureSystemNamespaces(store_, writes);
  EnsureApiService(store_, writes);
  EnsureSystemPriorityClasses(store_, writes);
  for (const auto& [key, ns] : store_.objects(kinds::kNamespace)) {
    EnsureDefaultAccount(store_, key.name, writes);
  }
  Stage(std::move(writes));
  next_check_ = executor_.RunAfter(kBuiltInCheckPeriod, [this] { CheckAll(); });
}

void BuiltInKeeper::Stage(std::vector<Write> writes) {
  if (writes.empty() || !store_.loaded()) return;
  stage_(std::move(writes)).IgnoreError();  // The next check tries again.
}

}  // namespace pinnace::api_server
