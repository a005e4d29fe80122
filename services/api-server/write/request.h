#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/arena.h>

#include "libs/base/random.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "services/api-server/registry/options.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

struct WriteIndex;

// All that the decision about one write may look at.
struct WriteContext {
  const Identity& caller;
  const Write& write;
  const Kind& kind;
  const ObjectKey& key;
  const ObjectPtr& current;  // The latest version, pending or durable; null if there is none.
  const Store& store;
  const WriteIndex& index;
  const RegistryOptions& options;
  absl::Time now;
  Random& random;
  google::protobuf::Arena& arena;  // Emptied after each write.
  // Null for Pinnace's own components, which do not read them.
  std::vector<std::string>* warnings;

  // These give messages of `kind`, in the arena.
  Message& NewMessage() const;
  Message& ParseCurrent() const;
  // For bytes from the caller. The message is normalised, and the error is a BadRequest.
  absl::StatusOr<Message*> DecodeBody(absl::string_view bytes) const;

  // Call the first before the object is prepared, which drops fields, and give what it returns to
  // the second once the object is known to be valid. Both do nothing without `warnings`.
  std::vector<std::string> IgnoredFieldsOf(const Message& object) const;
  void Warn(const Message& object, const std::vector<std::string>& ignored_fields) const;

  // Gives the key to metadata that leaves it out, and refuses metadata that names another.
  absl::Status AdoptKey(v1::ObjectMeta& metadata) const;
};

// What a write comes to. Deciding changes nothing, so a dry run is a plan that is not carried out.
struct WritePlan {
  enum class Step {
    kStore,  // Unless the bytes are those already stored.
    kStoreThenRemove,
    kRemove,
  };

  // A change to another object, in the same commit.
  struct Companion {
    ObjectPtr before;
    std::string bytes;
  };

  std::string bytes;  // The object as the write leaves it, still with its old resourceVersion.
  Step step = Step::kStore;
  std::optional<Companion> companion;
  absl::Status answer;  // For a write that is stored, and yet has not done what was asked.
};

}  // namespace pinnace::api_server
