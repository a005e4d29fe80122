// As in random_writes.cc, no call in this file has two arguments that make random draws.

#include "tests/torture/custom_writes.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "libs/object/well_known.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/custom_object.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "tests/torture/custom_kinds.h"
#include "tests/torture/random_writes.h"
#include "tests/torture/weighted.h"

namespace pinnace::torture {
namespace {

using api_server::MemoryDisk;

// What is done with a kind that is defined.
enum class OperatorAction {
  kWriteObject,
  kCreateOwnedPod,
  kChangeVersions,
  kDeleteDefinition,
};
constexpr Weighted<OperatorAction> kOperatorActions[] = {
    {.outcome = OperatorAction::kWriteObject, .weight = 20},
    {.outcome = OperatorAction::kCreateOwnedPod, .weight = 3},
    {.outcome = OperatorAction::kChangeVersions, .weight = 1},
    {.outcome = OperatorAction::kDeleteDefinition, .weight = 2},
};

constexpr Weighted<Propagation> kPropagations[] = {
    {.outcome = Propagation::kBackground, .weight = 2},
    {.outcome = Propagation::kForeground, .weight = 2},
    {.outcome = Propagation::kOrphan, .weight = 1},
};

constexpr int kCustomNameCount = 4;
constexpr char kOperatorFinalizer[] = "example.com/hold";

const char* RandomVersion(Random& random) { return random.Below(2) == 0 ? "v1" : "v2"; }

std::string RandomNamespace(Random& random, const MemoryDisk& disk) {
  const bool has_choice = disk.Find(kinds::kNamespace, {.name = kTransientNamespace}) != nullptr;
  return has_choice && random.Below(3) == 0 ? kTransientNamespace : kDefaultNamespace;
}

// Returns a custom object's content, which sometimes breaks the kind's rule.
std::string RandomContent(const Kind& kind, absl::string_view version, Random& random) {
  return absl::Substitute(R"({"spec":{"$0":$1}})", SizeFieldOf(kind, version),
                          random.Below(kMaxSize + 2));
}

// Returns the custom objects that may own an object in `ns`, and the first definition.
std::vector<ObjectPtr> PossibleOwnersIn(absl::string_view ns, const MemoryDisk& disk) {
  std::vector<ObjectPtr> owners;
  for (const Kind* kind : CustomKinds()) {
    for (const auto& [key, object] : disk.objects(*kind)) {
      if (!kind->namespaced || key.ns == ns) owners.push_back(object);
    }
  }
  const ObjectTable& definitions = disk.objects(kinds::kCustomResourceDefinition);
  if (!definitions.empty()) owners.push_back(definitions.begin()->second);
  return owners;
}

// Adds up to `count` different owners.
void AddRandomOwners(uint64_t count, v1::ObjectMeta& metadata, Random& random,
                     const MemoryDisk& disk) {
  std::vector<ObjectPtr> candidates = PossibleOwnersIn(metadata.namespace_(), disk);
  for (uint64_t i = 0; i < count && !candidates.empty(); ++i) {
    const ObjectPtr owner = candidates[random.Below(candidates.size())];
    std::erase(candidates, owner);
    const Kind& kind = owner->kind();
    v1::OwnerReference& reference = *metadata.add_owner_references();
    reference.set_api_version(kind.custom() ? GroupVersion(kind.group, RandomVersion(random))
                                            : kind.ApiVersion());
    reference.set_kind(std::string(kind.name));
    reference.set_name(std::string(owner->name()));
    reference.set_uid(std::string(owner->uid()));
    reference.set_controller(i == 0);
    reference.set_block_owner_deletion(random.Below(2) == 0);
  }
}

Write CreateOwnedPod(Random& random, const MemoryDisk& disk) {
  v1::Pod pod;
  v1::ObjectMeta& metadata = *pod.mutable_metadata();
  metadata.set_name(absl::StrCat("owned-", disk.revision()));
  metadata.set_namespace_(RandomNamespace(random, disk));
  AddRandomOwners(1 + random.Below(2), metadata, random, disk);
  v1::Container& container = *pod.mutable_spec()->add_containers();
  container.set_name("app");
  container.set_image("app");
  return Write::ToCreate(pod);
}

Write CreateCustomObject(const Kind& kind, const ObjectKey& key, Random& random,
                         const MemoryDisk& disk) {
  const char* version = RandomVersion(random);
  v1::CustomObject object;
  object.set_content(RandomContent(kind, version, random));
  v1::ObjectMeta& metadata = *object.mutable_metadata();
  metadata.set_name(key.name);
  metadata.set_namespace_(key.ns);
  AddRandomOwners(random.Below(3), metadata, random, disk);
  if (random.Below(4) == 0) metadata.add_finalizers(kOperatorFinalizer);
  return {.kind = &kind, .key = key, .action = Write::Create{Encode(object)}, .version = version};
}

Write PatchOf(const Object& object, std::string json, Write::Patch::Type type) {
  return {.kind = &object.kind(),
          .key = object.key(),
          .action = Write::Patch{.type = type, .json = std::move(json)},
          .if_uid = std::string(object.uid())};
}

// Takes `finalizer`, which the object must have, off it, and leaves its other finalizers.
Write RemoveFinalizer(const Object& object, absl::string_view finalizer) {
  const std::vector<absl::string_view> finalizers = object.Finalizers();
  const auto index = std::distance(finalizers.begin(), std::ranges::find(finalizers, finalizer));
  constexpr char kPatch[] = R"([{"op":"test","path":"/metadata/finalizers/$0","value":"$1"},
                                {"op":"remove","path":"/metadata/finalizers/$0"}])";
  return PatchOf(object, absl::Substitute(kPatch, index, finalizer), Write::Patch::Type::kJson);
}

Write ChangeCustomObject(const Object& object, Random& random) {
  const char* version = RandomVersion(random);
  Write write;
  if (object.terminating() && object.HasFinalizer(kOperatorFinalizer)) {
    write = RemoveFinalizer(object, kOperatorFinalizer);
  } else if (random.Below(2) == 0) {
    write = Write::ToDelete(object, {.propagation = DrawFrom(kPropagations, random)});
  } else {
    write =
        PatchOf(object, RandomContent(object.kind(), version, random), Write::Patch::Type::kMerge);
  }
  write.version = version;
  return write;
}

// Picks a name, and creates its object or, if that exists, changes it.
Write WriteCustomObject(const Kind& kind, Random& random, const MemoryDisk& disk) {
  ObjectKey key{.name = absl::StrCat(kind.Singular(), "-", random.Below(kCustomNameCount))};
  if (kind.namespaced) key.ns = RandomNamespace(random, disk);
  const ObjectPtr object = disk.Find(kind, key);
  return object ? ChangeCustomObject(*object, random) : CreateCustomObject(kind, key, random, disk);
}

ObjectPtr FindDefinition(const Kind& kind, const MemoryDisk& disk) {
  return disk.Find(kinds::kCustomResourceDefinition, {.name = kind.QualifiedPlural()});
}

Write SetVersions(const Object& definition, const Kind& kind, VersionChoice choice) {
  return PatchOf(definition, DefinitionOf(kind, choice), Write::Patch::Type::kMerge);
}

}  // namespace

Write RandomCustomWrite(Random& random, const MemoryDisk& disk) {
  const Kind& kind = *CustomKinds()[random.Below(CustomKinds().size())];
  const ObjectPtr definition = FindDefinition(kind, disk);
  if (definition == nullptr) {
    // A kind stays undefined for a few turns, in which its objects may still be given dependents.
    return random.Below(2) == 0 ? CreateFrom(DefinitionOf(kind)) : CreateOwnedPod(random, disk);
  }
  const OperatorAction action = DrawFrom(kOperatorActions, random);
  if (action == OperatorAction::kCreateOwnedPod) return CreateOwnedPod(random, disk);
  if (action == OperatorAction::kChangeVersions) {
    const bool serves_v2 = random.Below(2) == 0;
    return SetVersions(*definition, kind, {serves_v2, /*stores_v2=*/random.Below(2) == 0});
  }
  // Forcing the finalizer off a deleted definition leaves its remaining objects in the store.
  if (definition->HasFinalizer(kCleanupFinalizer) && random.Below(3) == 0) {
    return RemoveFinalizer(*definition, kCleanupFinalizer);
  }
  if (action == OperatorAction::kDeleteDefinition) return Write::ToDelete(*definition);
  return WriteCustomObject(kind, random, disk);
}

std::vector<Write> TidyingWrites(const MemoryDisk& disk) {
  std::vector<Write> writes;
  for (const Kind* kind : CustomKinds()) {
    const ObjectPtr definition = FindDefinition(*kind, disk);
    if (definition == nullptr) {
      writes.push_back(CreateFrom(DefinitionOf(*kind)));
    } else if (!ParseWithoutSchemas(definition->bytes()).spec().versions(1).served()) {
      writes.push_back(SetVersions(*definition, *kind, {}));
    }
    for (const auto& [key, object] : disk.objects(*kind)) {
      if (!object->HasFinalizer(kOperatorFinalizer)) continue;
      writes.push_back(RemoveFinalizer(*object, kOperatorFinalizer));
    }
  }
  return writes;
}

}  // namespace pinnace::torture
