// The rules of workloads and claims that depend on an earlier version of the object.

#include <string>

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/encode.h"
#include "libs/object/kind_set.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "tests/support/builders.h"

namespace pinnace::test {
namespace {

using Claim = v1::PersistentVolumeClaim;

std::string BlamedFields(const FieldErrors& errors) {
  return absl::StrJoin(errors.list(), " ",
                       [](std::string* out, const FieldError& error) { out->append(error.field); });
}

std::string Requesting(const std::string& size) {
  return "spec { resources { requests { key: 'storage' value { value: '" + size + "' } } } }";
}

Claim ClaimWith(const std::string& more) {
  auto claim = FromText<Claim>(
      "metadata { name: 'data' namespace: 'default' } "
      "spec { access_modes: 'ReadWriteOnce' }" +
      Requesting("1Gi") + more);
  BuiltInRulesOf(kinds::kPersistentVolumeClaim).SetDefaults(claim);
  return claim;
}

TEST(WorkloadRulesTest, AStatusMustAddUp) {
  const struct {
    std::string name;
    const Kind& kind;
    std::string before, after, want;
  } cases[] = {
      {"a first collision", kinds::kDeployment, "", "collision_count: 1", ""},
      {"negative", kinds::kDeployment, "", "collision_count: -1", "status.collisionCount"},
      {"lowered", kinds::kDaemonSet, "collision_count: 2", "collision_count: 1",
       "status.collisionCount"},
      {"removed", kinds::kStatefulSet, "collision_count: 0", "", "status.collisionCount"},
      {"generation", kinds::kDeployment, "", "observed_generation: -1",
       "status.observedGeneration"},
      {"generation", kinds::kDaemonSet, "", "observed_generation: -1", "status.observedGeneration"},
      {"generation", kinds::kStatefulSet, "", "observed_generation: -1",
       "status.observedGeneration"},
      {"more available than ready", kinds::kReplicaSet, "", "replicas: 1 available_replicas: 1",
       "status.availableReplicas"},
      {"more than there are", kinds::kReplicationController, "",
       "ready_replicas: 1 available_replicas: 1", "status.readyReplicas status.availableReplicas"},
      {"a negative capacity", kinds::kPersistentVolumeClaim, "",
       "capacity { key: 'storage' value { value: '-1' } }", "status.capacity[storage]"},
      {"allocated cpu", kinds::kPersistentVolumeClaim, "",
       "allocated_resources { key: 'cpu' value { value: '1' } }", "status.allocatedResources"},
      {"an unknown resize", kinds::kPersistentVolumeClaim, "",
       "allocated_resource_statuses { key: 'storage' value: 'X' }",
       "status.allocatedResourceStatuses"},
  };
  for (const auto& row : cases) {
    const auto before = row.kind.NewMessage();
    const auto after = row.kind.NewMessage();
    MergeText("status {" + row.before + "}", *before);
    MergeText("status {" + row.after + "}", *after);
    FieldErrors errors;
    BuiltInRulesOf(row.kind).ValidateStatus(*after, *before, errors);
    EXPECT_EQ(BlamedFields(errors), row.want) << row.name << " of a " << row.kind.name;
  }
}

TEST(WorkloadRulesTest, OnlyAnotherAmountIsANewGeneration) {
  const auto with_memory = [](const std::string& amount) {
    return FromText<v1::Deployment>(
        "spec { template { spec { containers { resources { limits { key: 'memory' value { value: "
        "'" +
        amount + "' } } } } } } }");
  };
  const KindRules& rules = BuiltInRulesOf(kinds::kDeployment);
  EXPECT_FALSE(rules.SpecChanged(with_memory("1073741824"), with_memory("1Gi")));
  EXPECT_TRUE(rules.SpecChanged(with_memory("1G"), with_memory("1Gi")));
}

TEST(FinalizerRulesTest, OnlyFourKindsTakeOneWithNoDomain) {
  for (const Kind* kind : BuiltInKinds()) {
    const auto object = kind->NewMessage();
    MutableMetadataOf(*object).add_finalizers("clean-up");
    FieldErrors errors;
    BuiltInRulesOf(*kind).Validate(*object, errors);
    const bool takes_it = kind == &kinds::kCustomResourceDefinition || kind == &kinds::kEvent ||
                          kind == &kinds::kLease || kind == &kinds::kPodDisruptionBudget;
    EXPECT_EQ(BlamedFields(errors).find("metadata.finalizers") == std::string::npos, takes_it)
        << kind->name;
  }
}

TEST(ClaimRulesTest, KeepsItsTwoDataSourcesInStep) {
  const std::string clone = "kind: 'PersistentVolumeClaim' name: 'a'";
  const std::string custom = "api_group: 'example.com' kind: 'Seed' name: 'b'";
  const struct {
    std::string name, spec;
    std::string want;  // The names in dataSource and dataSourceRef, and the fields that are wrong.
  } cases[] = {
      {"a source", "data_source {" + clone + "}", "a a "},
      {"a reference", "data_source_ref {" + custom + "}", "b b "},
      {"a source of an unknown kind", "data_source {" + custom + "}", "  "},
      {"another namespace", "data_source_ref {" + clone + " namespace: 'x' }", "  "},
      {"two objects", "data_source {" + clone + "} data_source_ref {" + custom + "}", "a b spec"},
  };
  const KindRules& rules = BuiltInRulesOf(kinds::kPersistentVolumeClaim);
  for (const auto& row : cases) {
    Claim claim = ClaimWith("spec {" + row.spec + "}");
    rules.PrepareForCreate(claim);
    FieldErrors errors;
    rules.Validate(claim, errors);
    EXPECT_EQ(claim.spec().data_source().name() + " " + claim.spec().data_source_ref().name() +
                  " " + BlamedFields(errors),
              row.want)
        << row.name;
  }
}

TEST(ClaimRulesTest, AnUpdateMayChangeLittle) {
  const std::string bound =
      "status { phase: 'Bound' capacity { key: 'storage' value { value: '1Gi' } } }";
  const std::string source = "spec { data_source { kind: 'PersistentVolumeClaim' name: 'a' } }";
  const std::string annotated =
      "metadata { annotations { key: 'volume.beta.kubernetes.io/storage-class' value: 'a' } }";
  const std::string gold = "spec { volume_attributes_class_name: 'gold' }";
  const struct {
    std::string name, before, after, want;
  } cases[] = {
      {"grows", bound, Requesting("2Gi"), ""},
      {"grows while pending", "", Requesting("2Gi"), "spec"},
      {"shrinks", bound, Requesting("1Mi"), "spec.resources.requests.storage"},
      {"takes back some growth", bound + Requesting("3Gi"), Requesting("2Gi"), ""},
      {"takes back all", bound + Requesting("3Gi"), "", "spec.resources.requests.storage"},
      {"respelt", "", Requesting("1073741824"), ""},
      {"the mode", "", "spec { volume_mode: 'Block' }", "spec volumeMode"},
      {"attributes", bound, gold, ""},
      {"attributes while pending", "", gold, "spec"},
      {"applied attributes removed",
       bound + gold + "status { current_volume_attributes_class_name: 'gold' }", "",
       "spec.volumeAttributesClassName"},
      {"a first class", "", "spec { storage_class_name: 'a' }", ""},
      {"the class moves to the spec", annotated, "spec { storage_class_name: 'a' }", ""},
      {"another class", annotated, annotated + "spec { storage_class_name: 'b' }", "spec"},
      {"the annotation", "", annotated,
       "metadata.annotations.volume.beta.kubernetes.io/storage-class"},
      {"a new source", "", source, "spec"},
      {"stored with one source", source, source, ""},
  };
  const KindRules& rules = BuiltInRulesOf(kinds::kPersistentVolumeClaim);
  for (const auto& row : cases) {
    const Claim before = ClaimWith(row.before);
    Claim after = ClaimWith(row.after + "metadata { resource_version: '1' }");
    rules.PrepareForUpdate(after, before);
    FieldErrors errors;
    rules.Validate(after, errors);
    rules.ValidateUpdate(after, before, errors);
    EXPECT_EQ(BlamedFields(errors), row.want) << row.name;
  }
}

}  // namespace
}  // namespace pinnace::test
