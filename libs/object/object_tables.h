#pragma once

#include <map>

#include "libs/object/object_table.h"

namespace pinnace {

// Objects of several kinds, as they were at one moment.
struct ObjectTables {
  // Returns the objects of the kind, which may be none.
  const ObjectTable& Of(const Kind& kind) const {
    static const ObjectTable kNone;
    const auto found = tables.find(&kind);
    return found == tables.end() ? kNone : found->second;
  }

  std::map<const Kind*, ObjectTable, KindOrder> tables;
};

}  // namespace pinnace
