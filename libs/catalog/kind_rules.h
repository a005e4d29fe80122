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
  bool wide = false;     // The column is shown only by -o wide.
  bool integer = false;  // A Table reply has its cells as numbers, not strings.
};

// What Kubernetes does with objects of one kind, as pure functions of the object. Every message
// given to them is of that kind. The registry calls them in this order:
//
//   create   SetDefaults, admission, PrepareForCreate, Validate, Warn
//   update   SetDefaults, admission, PrepareForUpdate, Validate, ValidateUpdate, Warn
//   status   SetDefaults, ValidateStatus
//
// The registry itself fills in the metadata that the server owns (uid, times, revision, generated
// name), keeps writes to the status apart from writes to the rest of the object, and raises the
// generation when SpecChanged says so.
class KindRules {
 public:
  virtual ~KindRules() = default;

  virtual void SetDefaults(Message& object) const = 0;
  // Gives a new object its first status and generation, and whatever else is set only once.
  virtual void PrepareForCreate(Message& object) const = 0;
  // Carries over from `old` what an update may not drop.
  virtual void PrepareForUpdate(Message& object, const Message& old) const = 0;
  // Whether an update raises the generation. It never does for a kind that has no generation.
  virtual bool SpecChanged(const Message& object, const Message& old) const = 0;

  // Checks a whole object, including its metadata.
  virtual void Validate(const Message& object, FieldErrors& errors) const = 0;
  // Checks only what depends on `old`: the fields that may not change.
  virtual void ValidateUpdate(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  virtual void ValidateStatus(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  // Adds advice for users about an object that is valid.
  virtual void Warn(const Message& object, std::vector<std::string>& warnings) const = 0;

  // Whether an update of a missing object creates it.
  virtual bool CreatesOnUpdate() const = 0;
  // Whether an update must state the resourceVersion that it replaces.
  virtual bool UpdateNeedsRevision() const = 0;

  // Columns() returns the columns of `get`, and Cells() an object's cell for each of them.
  virtual std::vector<Column> Columns() const = 0;
  virtual std::vector<std::string> Cells(const Message& object, absl::Time now) const = 0;
};

}  // namespace pinnace
