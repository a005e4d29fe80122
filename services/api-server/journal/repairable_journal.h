#pragma once

#include <optional>

#include <absl/functional/any_invocable.h>

#include "services/api-server/journal/journal.h"

namespace pinnace::api_server {

// A journal that writes its store anew from the api-server's memory, if a commit or Resign() finds
// that the store was deleted or damaged while in use. Commits are refused while that fails.
class RepairableJournal : public Journal {
 public:
  // Sets its argument to every durable object of a known kind, or leaves the argument empty if the
  // api-server does not have them. The function is called on the journal's executor.
  using Memory = absl::AnyInvocable<void(std::optional<JournalState>&)>;

  virtual void RepairFrom(Memory memory) = 0;
};

}  // namespace pinnace::api_server
