#pragma once

#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

#include "services/api-server/journal/journal.h"

// How stored objects are told from damaged ones.
namespace pinnace::api_server {

// A CRC-32 of several values. Stored formats depend on it, so it must never change.
//
//   uint32_t sum = Checksum().Add(name).Add(revision).value();
class Checksum {
 public:
  // `so_far` is an earlier value(), from which the checksum carries on.
  explicit Checksum(uint32_t so_far = 0) : value_(so_far) {}

  Checksum& Add(uint64_t number);
  // Adds the length too, so that "ab", "c" differs from "a", "bc".
  Checksum& Add(absl::string_view bytes);
  uint32_t value() const { return value_; }

 private:
  uint32_t value_;
};

// Returns the resourceVersion in an object of any kind, known or not, or 0 if it has none.
Revision RevisionIn(const std::string& bytes);

// Whether `bytes` parse as an object of a known kind that has this namespace and name. It is the
// best check there is for data that was stored without a checksum.
bool IsWellFormed(absl::string_view kind, absl::string_view ns, absl::string_view name,
                  const std::string& bytes);

// Returns a name such as "pods default/web". The parts may themselves be damaged, so they are
// escaped and cut short.
std::string NameStoredObject(absl::string_view kind, absl::string_view ns, absl::string_view name);

}  // namespace pinnace::api_server
