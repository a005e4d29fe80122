#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/field_errors.h"
#include "libs/object/kind.h"

namespace pinnace {

// One column of `get`.
struct Column {
  absl::string_view name;  // "Ready"
  absl::string_view description;
  bool wide = false;     // Shown only by -o wide.
  bool integer = false;  // A number, not a string, in a Table reply.
};

// What Kubernetes does with objects of one kind, as pure functions of the object. Every message
// given to them is of that kind. The registry calls them in this order:
//
//   create   SetDefaults, admission, PrepareForCreate, Validate, Warn
//   update   SetDefaults, admission, PrepareForUpdate, Validate, ValidateUpdate, Warn
//   status   SetDefaults, ValidateStatus
//
// The registry itself fills in the metadata that the server owns (uid, times, revision, generated
// name), keeps status and the rest apart, and raises the generation when SpecChanged says so.
class KindRules {
 public:
  virtual ~KindRules() = default;

  virtual void SetDefaults(Message& object) const = 0;
  // Gives a new object its first status and generation, and whatever else is set only once.
  virtual void PrepareForCreate(Message& object) const = 0;
  // Carries over from `old` what an update may not drop.
  virtual void PrepareForUpdate(Message& object, const Message& old) const = 0;
  // Whether the generation rises. Always false for kinds that have none.
  virtual bool SpecChanged(const Message& object, const Message& old) const = 0;

  // Metadata included.
  virtual void Validate(const Message& object, FieldErrors& errors) const = 0;
  // Only what depends on `old`: the fields that may not change.
  virtual void ValidateUpdate(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  virtual void ValidateStatus(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  // Advice on a valid object, for users.
  virtual void Warn(const Message& object, std::vector<std::string>& warnings) const = 0;

  // Whether an update of a missing object creates it.
  virtual bool CreatesOnUpdate() const = 0;
  // Whether an update must state the resourceVersion that it replaces.
  virtual bool UpdateNeedsRevision() const = 0;

  // The columns of `get`, and an object's cell for each.
  virtual std::vector<Column> Columns() const = 0;
  virtual std::vector<std::string> Cells(const Message& object, absl::Time now) const = 0;
};

}  // namespace pinnace
