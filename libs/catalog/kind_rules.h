#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/field_errors.h"
#include "libs/object/kind.h"
#include "libs/text/json.h"

namespace pinnace {

// One column of `get`.
struct Column {
  absl::string_view name;  // "Ready"
  absl::string_view description;
  bool wide = false;     // The column is shown only by -o wide.
  bool integer = false;  // A Table reply has its cells as numbers, not strings.
  // What a Table reply says of a custom kind's column, whose definition chooses these three. If
  // `type` is empty, they follow from the fields above.
  absl::string_view type;  // "date"
  absl::string_view format;
  int priority = 0;
};

// What Kubernetes does with objects of one kind, as pure functions of the object. Every message
// given to them is of that kind. The registry calls them in this order:
//
//   create   Prune, SetDefaults, admission, PrepareForCreate, Validate, Warn
//   update   Prune, SetDefaults, admission, PrepareForUpdate, Validate, ValidateUpdate, Warn
//   status   Prune, PrepareForStatusUpdate, SetDefaults, ValidateStatus
//
// The registry itself fills in the metadata that the server owns (uid, times, revision, generated
// name), keeps writes to the status apart from writes to the rest of the object, and raises the
// generation when SpecChanged says so.
class KindRules {
 public:
  virtual ~KindRules() = default;

  // Drops the fields that the kind does not have, and adds their paths to `unknown`. Refuses a
  // message that is not well formed. Only a custom object needs this, as its message holds JSON.
  virtual absl::Status Prune(Message& /*object*/, std::vector<std::string>& /*unknown*/) const {
    return absl::OkStatus();
  }
  // Like Prune(), for the result of a server-side apply, which has no unknown fields. As in
  // Kubernetes, a null stays, and is then refused unless it is nullable or has a default.
  virtual absl::Status PruneApplied(Message& /*object*/) const { return absl::OkStatus(); }
  // Like Prune(), for an object on its way into the store or out of it. It refuses nothing.
  virtual void PruneStored(Message& /*object*/) const {}
  virtual void SetDefaults(Message& object) const = 0;
  // Gives a new object its first status and generation, and whatever else is set only once.
  virtual void PrepareForCreate(Message& object) const = 0;
  // Carries over from `old` what an update may not drop.
  virtual void PrepareForUpdate(Message& object, const Message& old) const = 0;
  // Carries over from `old` what a write to the status may not change, besides the spec.
  virtual void PrepareForStatusUpdate(Message& /*object*/, const Message& /*old*/) const {}
  // Whether an update raises the generation. It never does for a kind that has no generation.
  virtual bool SpecChanged(const Message& object, const Message& old) const = 0;

  // Checks a whole object, including its metadata.
  virtual void Validate(const Message& object, FieldErrors& errors) const = 0;
  // Checks only what depends on `old`: the fields that may not change.
  virtual void ValidateUpdate(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  virtual void ValidateStatus(const Message& object, const Message& old,
                              FieldErrors& errors) const = 0;
  // Whether validation compiles or runs rules that users wrote, and so may take long.
  virtual bool ValidationMayBeSlow() const { return false; }
  // Whether ValidateUpdate() and ValidateStatus() themselves spare the values that a write leaves
  // unchanged. If not, the registry forgives a write whose errors the stored object has too.
  virtual bool Ratchets() const { return false; }
  // Adds advice for users about an object that is valid.
  virtual void Warn(const Message& object, std::vector<std::string>& warnings) const = 0;

  // Whether an update of a missing object creates it.
  virtual bool CreatesOnUpdate() const = 0;
  // Whether an update must state the resourceVersion that it replaces.
  virtual bool UpdateNeedsRevision() const = 0;

  // Columns() returns the columns of `get`, and Cells() an object's cell for each of them.
  virtual std::vector<Column> Columns() const = 0;
  virtual std::vector<std::string> Cells(const Message& object, absl::Time now) const = 0;
  // Returns the cells as a Table reply has them. `columns` is what Columns() returned. In a column
  // of integers, a cell that is not a number, such as "<none>", stays a string.
  virtual std::vector<Json> JsonCells(const Message& object, const std::vector<Column>& columns,
                                      absl::Time now) const;
};

}  // namespace pinnace
