#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// What the controllers need of an established CustomResourceDefinition.
struct DefinedKind {
  struct Version {
    std::string api_version;
    bool served = false;
    std::string spec_replicas_path;  // Empty if the version has no scale subresource.

    friend bool operator==(const Version&, const Version&) = default;
  };

  // Returns the version, served or not, or null if the definition lacks it.
  const Version* FindVersion(absl::string_view api_version) const;

  const Kind* kind = nullptr;
  std::string definition_uid;
  std::vector<Version> versions;  // The version that clients prefer comes first.
  bool converts_by_webhook = false;

  friend bool operator==(const DefinedKind&, const DefinedKind&) = default;
};

// The kinds that the api-server serves at the cache's revision: the built-in ones, and those of the
// established definitions. No lookup or change takes longer with more definitions.
//
//   known_kinds.FindByName(owner.api_version, owner.kind)
//
// The cache may also hold objects of a kind that is not known. They are left over from a definition
// whose finalizer was forced off, and cannot be written until the kind is defined again.
class KnownKinds {
 public:
  using ChangeHandler = absl::AnyInvocable<void(const Kind& kind)>;

  // Follows a change to a definition, as an informer reports it.
  void Update(const ObjectPtr& before, const ObjectPtr& after);
  // Adds a handler that is called after a custom kind has come or gone, or its DefinedKind has
  // changed.
  void OnChange(ChangeHandler handler) { handlers_.push_back(std::move(handler)); }

  // Looks up a kind as an owner reference names it. Returns null unless that version is served.
  const Kind* FindByName(absl::string_view api_version, absl::string_view name) const;
  // Returns the custom kind with this group and name, or null if it is not defined.
  const DefinedKind* FindDefined(absl::string_view group, absl::string_view name) const;
  bool Contains(const Kind& kind) const;
  // Returns every known kind, in KindOrder.
  std::vector<const Kind*> List() const;

 private:
  // A group and the name of a kind. As a key, it points into the Kind, which is never freed.
  using GroupKind = std::pair<absl::string_view, absl::string_view>;

  void Put(DefinedKind defined);
  void Remove(const DefinedKind& defined);

  absl::flat_hash_map<GroupKind, DefinedKind> defined_;
  std::vector<ChangeHandler> handlers_;
};

}  // namespace pinnace::controller_manager
