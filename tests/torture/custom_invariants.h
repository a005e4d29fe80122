#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "services/api-server/journal/memory_journal.h"

namespace pinnace::torture {

// The invariants of definitions, custom objects and what they own. The disk does not say who made a
// change, so a deletion is put down to the garbage collector unless something else explains it.
class CustomInvariants {
 public:
  using Fail = std::function<void(absl::string_view invariant, absl::string_view how)>;

  CustomInvariants(const api_server::MemoryDisk& disk, Fail fail)
      : disk_(disk), fail_(std::move(fail)) {}

  // Records a write that a user is about to send. It may land at any later time, or never.
  void OnSending(const Write& write);
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);

  // Returns what is not yet as it should be once TidyingWrites() have been made, or nothing.
  std::optional<std::string> Unconverged() const;

 private:
  void CheckDeletion(const Object& dependent);
  void CheckDroppedOwners(const Object& before, const Object& after);
  void CheckCreation(const Object& custom);
  void CheckRule(const Object& custom);
  void CheckRemovedDefinition(const Object& definition);
  void CheckRemovedNamespace(const Object& ns);

  // Returns whether something other than the garbage collector may have deleted the object.
  bool HasOtherCauseToGo(const Object& object) const;
  // Returns the stored custom object or definition that a reference names, or null.
  ObjectPtr FindOwner(const Object& dependent, const Owner& owner) const;
  ObjectPtr FindDefinitionOf(const Kind& kind) const;

  const api_server::MemoryDisk& disk_;
  const Fail fail_;
  // Each of these sets holds uids.
  using Uids = absl::flat_hash_set<std::string>;
  Uids deleted_by_users_;
  Uids deleted_in_foreground_;
  Uids forced_definitions_;  // The definitions whose finalizer a user has tried to take off.
  Uids left_overs_;          // The objects that have outlived such a definition.
};

}  // namespace pinnace::torture
