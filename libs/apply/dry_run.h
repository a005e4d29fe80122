#pragma once

#include <cstddef>

#include <absl/status/status.h>
#include <absl/types/span.h>

#include "libs/client/write.h"

// The decisions of an apply of several objects, which the Apply method and `pinnace apply` share.
// They do no I/O: the caller commits the writes.
//
// The store has no transactions across objects, so an apply is tried as a dry run first, and one
// refusal there stops all of it:
//
//   results = Commit(DryRunOf(writes));
//   for each i: if (!results[i].status.ok() && !AwaitsPrerequisite(writes, i, results[i].status))
//     give up, with nothing applied;
//   Commit({.writes = writes});
//
// A dry run stores nothing, so it refuses an object whose prerequisite the same apply creates. A
// prerequisite is an object that others need in order to be created: a Namespace, a PriorityClass
// or a CustomResourceDefinition. The lack of one of the first two does not count, but it hides
// whatever else is wrong with the object. To find those other errors, a caller commits the result
// of StandInFor(). An object that awaits its definition is judged without the server: see
// rehearsal.h.
namespace pinnace {

// Whether objects of `kind` can be prerequisites, and so are best applied before all others.
bool IsPrerequisiteKind(const Kind& kind);

// Returns a batch that checks `writes` and stores nothing.
WriteBatch DryRunOf(absl::Span<const Write> writes);

// Returns how many of `writes` must be committed before the others are sent, which is 0 if they can
// all go in one batch. A definition is in force only for the batches after its own.
size_t CountWritesOfFirstBatch(absl::Span<const Write> writes);

// Whether `refusal` says that the object's namespace does not exist.
bool LacksNamespace(const absl::Status& refusal);

// Whether `refusal`, which a dry run gave for writes[index], is due only to a missing prerequisite
// that an earlier one of `writes` creates.
bool AwaitsPrerequisite(absl::Span<const Write> writes, size_t index, const absl::Status& refusal);

// Returns a dry run that checks `object`, the subject of writes[index], without its prerequisites:
// it creates the object in "default", and leaves out a PriorityClass that an earlier write creates.
Write StandInFor(absl::Span<const Write> writes, size_t index, const Message& object);

// Returns the result to report for an object whose stand-in ended with `status`.
WriteResult ResultOfStandIn(absl::Status status);

}  // namespace pinnace
