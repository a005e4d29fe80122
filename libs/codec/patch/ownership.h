#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include <absl/time/time.h>

#include "libs/codec/patch/field_set.h"
#include "libs/codec/patch/managed_fields.h"
#include "libs/codec/patch/structure.h"

namespace pinnace {

namespace v1 {
class ObjectMeta;
}

// What tells the entries of managedFields apart. One name may be several managers.
struct Manager {
  std::string name;
  bool applies = false;  // The operation is Apply, not Update.
  std::string subresource;

  static Manager Of(const ManagedWrite& write, bool applies);

  friend auto operator<=>(const Manager&, const Manager&) = default;
};

// An object's managedFields, decoded.
class Ownership {
 public:
  // Past this many, the oldest Update entries are folded into one named "ancient-changes".
  static constexpr size_t kMaxUpdaters = 10;

  struct Entry {
    FieldSet fields;
    std::optional<absl::Time> time;
  };

  // Nothing if any entry is malformed.
  static std::optional<Ownership> Read(const v1::ObjectMeta& metadata);
  // Leaves out the entries that own nothing. Applies come first, then the oldest.
  void Write(const KindVersion& served, v1::ObjectMeta& metadata) const;

  const std::map<Manager, Entry>& entries() const { return entries_; }
  Entry& operator[](const Manager& manager) { return entries_[manager]; }

  // Takes the changed fields away from every manager but `keeper`.
  void Release(const FieldChanges& changes, const Manager* keeper = nullptr);
  // Gives `manager` the fields that its ordinary write has set.
  void Update(const Manager& manager, FieldChanges changes, absl::Time time);

 private:
  void FoldOldUpdaters();

  std::map<Manager, Entry> entries_;
};

// Leaves only the fields that a write to `subresource` can own. Nobody owns an object's identity,
// nor the metadata that the server fills in.
void KeepOwnable(const KindVersion& served, ManagedWrite::Subresource subresource,
                 FieldSet& fields);

// `object` as JSON, without its managedFields.
Json JsonWithoutOwnership(const Message& object);

// The JSON of an object with nothing set, against which a create is compared.
const Json& BlankObject(const Kind& kind);

}  // namespace pinnace
