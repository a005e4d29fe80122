#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_format.h>

#include "tests/scenarios/controllers/fixture.h"
#include "tests/support/custom_builders.h"

namespace pinnace::test {

// A cluster in which to define the namespaced kind Widget and the cluster-scoped kind Fleet.
class CustomScenario : public ControllerScenario {
 protected:
  // Protobuf text that gives an object a finalizer, which Release() takes off.
  static constexpr char kHeld[] = R"(metadata { finalizers: "example.com/hold" } )";

  // Returns protobuf text that makes `owner` an object's blocking controller.
  static std::string ControlledBy(const ObjectPtr& owner, const std::string& version = "v1") {
    return OwnedBy(owner, version, "controller: true");
  }
  static std::string OwnedBy(const ObjectPtr& owner, const std::string& version = "v1",
                             const std::string& more = "") {
    return absl::StrFormat(R"(metadata { owner_references {
        api_version: "%s" kind: "%s" name: "%s" uid: "%s" block_owner_deletion: true %s } } )",
                           GroupVersion(owner->kind().group, version), owner->kind().name,
                           owner->name(), owner->uid(), more);
  }
  static ObjectKey DefinitionKey(const Kind& kind) { return {.name = kind.QualifiedPlural()}; }

  // Creates an object, and returns it as it was created.
  ObjectPtr Add(const Message& object) {
    Write write = Write::ToCreate(object);
    if (write.kind->custom()) write.version = "v1";
    const WriteResult result = cluster_.Commit(std::move(write));
    ExpectOkAndSettle(result);
    return result.object != nullptr ? result.object : Object::From(object);
  }
  ObjectPtr Define(const Kind& kind, const std::vector<TestVersion>& versions = {{"v1"}}) {
    return Add(MakeDefinition(kind, versions));
  }
  void SetVersions(const Kind& kind, const std::vector<TestVersion>& versions) {
    auto definition = cluster_.Find(kinds::kCustomResourceDefinition, DefinitionKey(kind))
                          ->As<CustomResourceDefinition>();
    *definition.mutable_spec()->mutable_versions() =
        MakeDefinition(kind, versions).spec().versions();
    ExpectOkAndSettle(cluster_.Commit(Write::ToUpdate(definition)));
  }
  void Undefine(const Kind& kind) { Delete(kinds::kCustomResourceDefinition, DefinitionKey(kind)); }
  // Deletes a definition and forces its finalizer off, so that the objects with kHeld are left
  // over.
  void UndefineByForce(const Kind& kind) {
    Undefine(kind);
    Release(cluster_.Find(kinds::kCustomResourceDefinition, DefinitionKey(kind)));
  }
  void Remove(const ObjectPtr& object, Propagation propagation = Propagation::kDefault) {
    Delete(object->kind(), object->key(), propagation);
  }
  void Release(const ObjectPtr& object) {
    ASSERT_NE(object, nullptr);
    Patch(object->kind(), object->key(), R"({"metadata":{"finalizers":null}})");
  }
  void Restart(const std::string& process) {
    cluster_.Kill(process);
    cluster_.Start(process);
    cluster_.RunFor(absl::Seconds(2));
  }

  // Returns the object as it is stored now, or null if it is gone.
  ObjectPtr Current(const ObjectPtr& object) const {
    return cluster_.Find(object->kind(), object->key());
  }

  const Kind& widgets_ = CustomKindNamed("Widget");
  const Kind& fleets_ = CustomKindNamed("Fleet", /*namespaced=*/false);
};

}  // namespace pinnace::test
