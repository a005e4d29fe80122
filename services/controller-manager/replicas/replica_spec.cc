#include "services/controller-manager/replicas/replica_spec.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "libs/api/wire.h"
#include "libs/base/log.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

constexpr int kTemplateField = v1::ReplicaSetSpec::kTemplateFieldNumber;
static_assert(kTemplateField == v1::ReplicationControllerSpec::kTemplateFieldNumber);

Selector SelectorOf(const v1::ReplicationControllerSpec& spec) {
  return Selector::FromEqualities(spec.selector());
}

Selector SelectorOf(const v1::ReplicaSetSpec& spec) {
  absl::StatusOr<Selector> selector = Selector::From(spec.selector());
  if (!selector.ok()) {
    Die(absl::StrCat("a stored selector is invalid: ", selector.status().message()));
  }
  return *std::move(selector);
}

template <typename Spec>
ReplicaSpec Read(const Object& set) {
  const auto spec = Object::Parsed<Spec>(wire::Without(set.spec_bytes(), {kTemplateField}));
  const auto metadata = Object::Parsed<v1::ObjectMeta>(
      wire::Bytes(TemplateOf(set), {v1::PodTemplateSpec::kMetadataFieldNumber}));
  return {.replicas = spec.replicas(),
          .min_ready = absl::Seconds(spec.min_ready_seconds()),
          .selector = SelectorOf(spec),
          .template_labels = Selector::FromEqualities(metadata.labels())};
}

}  // namespace

ReplicaSpec ReplicaSpec::Of(const Object& set) {
  return &set.kind() == &kinds::kReplicaSet ? Read<v1::ReplicaSetSpec>(set)
                                            : Read<v1::ReplicationControllerSpec>(set);
}

absl::string_view TemplateOf(const Object& set) {
  return wire::Bytes(set.spec_bytes(), {kTemplateField});
}

}  // namespace pinnace
