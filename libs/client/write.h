#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace {

// Names the subresource that a write is about. The kind's SubresourceRow of that name says what the
// write may change. The name is not copied, so it must be a literal or that of a row.
//
//   Write::ToUpdate(pod, Subresource::kStatus)
//   Write::ToUpdate(pod, Subresource("resize"))
class Subresource {
 public:
  static const Subresource kNone;  // The object itself, which is all but its status.
  static const Subresource kStatus;
  static const Subresource kScale;     // The replica count. The body is an autoscaling/v1 Scale.
  static const Subresource kFinalize;  // A Namespace's spec.finalizers.
  static const Subresource kBinding;   // What a Write::Bind is about.
  static const Subresource kEviction;  // What a Write::Evict is about.

  constexpr explicit Subresource(absl::string_view name) : name_(name) {}

  // Returns the name as a URL spells it. It is empty for kNone.
  constexpr absl::string_view name() const { return name_; }

  friend constexpr bool operator==(Subresource a, Subresource b) { return a.name_ == b.name_; }

 private:
  absl::string_view name_;
};

inline constexpr Subresource Subresource::kNone{""};
inline constexpr Subresource Subresource::kStatus{"status"};
inline constexpr Subresource Subresource::kScale{"scale"};
inline constexpr Subresource Subresource::kFinalize{"finalize"};
inline constexpr Subresource Subresource::kBinding{"binding"};
inline constexpr Subresource Subresource::kEviction{"eviction"};

// What becomes of a deleted object's dependents.
enum class Propagation { kDefault, kBackground, kForeground, kOrphan };

// What to do about an unknown or repeated field in JSON or YAML.
enum class FieldValidation { kWarn, kStrict, kIgnore };

// One change to one object.
//
//   writer.Submit(Write::ToDelete(pod), ...);
struct Write {
  struct Create {
    std::string bytes;
  };
  // Replaces an object. Conflicts if the bytes state a resourceVersion or uid that is not the
  // stored one.
  struct Update {
    std::string bytes;
    Subresource subresource = Subresource::kNone;
  };
  struct Patch {
    enum class Type { kJson, kMerge, kStrategicMerge };
    Type type = Type::kMerge;
    std::string json;
    Subresource subresource = Subresource::kNone;
  };
  // Server-side apply, as `field_manager`. Creates the object if it is missing.
  struct Apply {
    std::string json;
    bool force = false;  // Takes over fields that another manager has set.
    Subresource subresource = Subresource::kNone;
  };
  struct Delete {
    std::optional<int64_t> grace_seconds;
    Propagation propagation = Propagation::kDefault;
  };
  struct Scale {
    int32_t replicas = 0;
  };
  // Sets a pod's spec.nodeName and its PodScheduled condition. Conflicts if it is bound already.
  struct Bind {
    std::string node;
  };
  // Deletes a pod after giving it the DisruptionTarget condition, if its budget allows.
  struct Evict {
    Delete deletion;
  };
  using Action = std::variant<Create, Update, Patch, Apply, Delete, Scale, Bind, Evict>;

  const Kind* kind = nullptr;
  // The object's key, whose name is empty when creating with generateName. A name or namespace that
  // the body leaves out is taken from the key, and one that differs from the key's is refused.
  ObjectKey key;
  Action action;

  // Preconditions: the write conflicts unless the stored object has this uid and this revision. An
  // empty uid or a revision of 0 is not checked.
  std::string if_uid;
  Revision if_revision = 0;

  bool dry_run = false;
  // The manager that managedFields records for this write. Without one, the write is not recorded.
  std::string field_manager;
  FieldValidation field_validation = FieldValidation::kWarn;
  // The version of a custom kind in which the write and its result are spelled, such as "v1beta1".
  // Empty means the preferred one.
  std::string version;

  static Write ToCreate(const Message& object);
  static Write ToUpdate(const Message& object, Subresource subresource = Subresource::kNone);
  // Replaces the status alone, if `object` is still the stored version.
  static Write ToSetStatus(const Object& object, const Message& status);
  // ToDelete() and ToBind() name the object's uid, so a newer object of the same name is left
  // alone.
  static Write ToDelete(const Object& object, Delete options);
  static Write ToDelete(const Object& object);
  static Write ToBind(const Object& pod, absl::string_view node);
};

struct WriteResult {
  absl::Status status;
  // A watch that has reached this revision shows the write, or the state that made the server
  // refuse it or find nothing to change.
  Revision revision = 0;
  // The object's name, which the server may have generated.
  std::string name;
  enum class Effect { kNone, kCreated, kUpdated, kRemoved };
  Effect effect = Effect::kNone;
  // The object as it is stored, or as it last was, or null unless the batch asked for objects. A
  // write to a subresource also returns the whole object.
  ObjectPtr object;
  std::vector<std::string> warnings;
};

// A component's claim to be the current holder of its Lease in kube-system. The epoch is that
// Lease's spec.leaseTransitions. Raising the epoch makes the server refuse every write sent before.
struct Fence {
  std::string lease;
  int32_t epoch = 0;
};

// Independent writes, carried out in order. Each succeeds or fails alone.
struct WriteBatch {
  std::vector<Write> writes;
  // If the epoch is not the current one, the whole batch fails with FencedError.
  std::optional<Fence> fence;
  bool return_objects = true;
  // Makes the caller's own watches report that they have reached the results' revisions at once,
  // even if they select nothing that changed.
  bool advance_watches = false;
};

}  // namespace pinnace
