#pragma once

#include <cstdint>
#include <deque>

#include <absl/container/flat_hash_map.h>

#include "libs/cel/type.h"
#include "libs/structural/structural_schema.h"

namespace pinnace {

// What the estimate of cost assumes that a request may hold, where a schema sets no limit.
inline constexpr uint64_t kEstimatedRequestBytes = 3 << 20;

struct SchemaCelType {
  cel::Type type;
  uint64_t min_bytes = 0;  // The size of the shortest JSON of this type.
};

// The CEL types of the nodes of one schema, which are made on demand.
//
//   SchemaTypes types(root);
//   types.Find(*root.Find("ports"))->type  // list(int), whose max_size is the schema's maxItems
//
// A string with the format byte, date, date-time or duration has that type, and int-or-string is
// dyn. Each object is of a type of its own, whose fields are the properties that have types.
class SchemaTypes {
 public:
  explicit SchemaTypes(const StructuralSchema& root) : root_(root) {}

  // Returns null for a schema without a type, or a list or a map of such.
  const SchemaCelType* Find(const StructuralSchema& schema);

  bool IsResource(const StructuralSchema& schema) const {
    return &schema == &root_ || schema.embedded_resource;
  }

 private:
  const SchemaCelType* Make(const StructuralSchema& schema);
  const SchemaCelType* MakeObject(const StructuralSchema& schema);

  const StructuralSchema& root_;
  absl::flat_hash_map<const StructuralSchema*, const SchemaCelType*> known_;
  std::deque<SchemaCelType> types_;
  std::deque<cel::Fields> fields_;
};

}  // namespace pinnace
