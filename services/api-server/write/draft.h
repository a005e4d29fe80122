#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "libs/object/kind.h"
#include "services/api-server/write/plan.h"

namespace pinnace::api_server {

// What a write does to the object, whichever way the caller spelled it. An apply, for instance, is
// a kCreate if the object is missing and a kUpdate if it exists.
enum class Operation {
  kCreate,
  kUpdate,  // An update of the object, or of any subresource but the status.
  kUpdateStatus,
  kDelete,
  kBind,
  kEvict,
};
inline constexpr size_t kOperationCount = static_cast<size_t>(Operation::kEvict) + 1;

// A write's outcome so far. Each step of the pipeline takes it from the step before.
struct Draft {
  Operation operation = Operation::kCreate;

  // The object as it will be stored, in the request's arena. It is null if the write needs no
  // decoded object: a delete, a bind, an eviction or a heartbeat.
  Message* object = nullptr;
  // The current version, in the same arena. It is null unless `object` replaces that version.
  Message* old = nullptr;

  // The resourceVersion that the body of a create stated, although a new object cannot have had
  // one. It is empty if the body stated no number other than 0.
  std::string stated_version;
  // Warnings of fields that Pinnace drops or ignores. They are collected before the fields are
  // dropped, and shown only if the object turns out valid.
  std::vector<std::string> ignored_field_warnings;

  // The build step fills in the plan if `object` is null, and the mutate step does otherwise.
  WritePlan plan;

  // ObjectAs() and OldAs() return `object` and `old` as M, which must be the message type of the
  // kind.
  template <typename M>
  M& ObjectAs() {
    return static_cast<M&>(*object);
  }
  template <typename M>
  const M& ObjectAs() const {
    return static_cast<const M&>(*object);
  }
  template <typename M>
  const M& OldAs() const {
    return static_cast<const M&>(*old);
  }
};

}  // namespace pinnace::api_server
