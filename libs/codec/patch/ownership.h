#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include <absl/time/time.h>

#include "libs/codec/patch/field_set.h"
#include "libs/codec/patch/managed_write.h"
#include "libs/codec/patch/structure.h"

namespace pinnace {

namespace v1 {
class ObjectMeta;
}

// The identity of one entry of managedFields. Several managers may have the same name.
struct Manager {
  std::string name;
  bool applies = false;  // The operation is Apply, not Update.
  std::string subresource;
  // An updater has an entry for each version that it has written in. This is the version of the
  // entry, unless it is that of the present write or the manager applies.
  std::string other_version;

  static Manager Of(const ManagedWrite& write, bool applies);

  friend auto operator<=>(const Manager&, const Manager&) = default;
};

// An object's managedFields, decoded.
class Ownership {
 public:
  // The most Update entries that are kept. Beyond that, the oldest are merged into one entry named
  // "ancient-changes".
  static constexpr size_t kMaxUpdaters = 10;

  struct Entry {
    FieldSet fields;
    std::optional<absl::Time> time;
    // The version in which the manager last wrote, and in which `fields` is spelled.
    std::string api_version;
  };

  // Decodes the entries of an object of `kind`, or returns nothing if any is malformed. An entry
  // that names a version which the kind does not have is taken to be of `kind.api_version`.
  static std::optional<Ownership> Read(const ManagedKind& kind, const v1::ObjectMeta& metadata);
  // Replaces the entries in `metadata`, leaving out those that own nothing. Applies come before
  // updates, and within each the oldest comes first.
  void Write(v1::ObjectMeta& metadata) const;

  const std::map<Manager, Entry>& entries() const { return entries_; }
  Entry& operator[](const Manager& manager) { return entries_[manager]; }

  // Takes the changed fields away from every manager but `keeper`.
  void Release(const FieldChanges& changes, const Manager* keeper = nullptr);
  // Gives `manager` the fields that its ordinary write has set.
  void Update(const Manager& manager, FieldChanges changes, const std::string& api_version,
              absl::Time time);

 private:
  void MergeOldUpdaters();

  std::map<Manager, Entry> entries_;
};

}  // namespace pinnace
