#include "libs/contracts/numbered_node.h"

#include <iterator>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"

namespace pinnace {

v1::Node NumberedNode(int number) {
  constexpr const char* kZones[] = {"zone-a", "zone-b", "zone-c"};
  v1::Node node;
  node.mutable_metadata()->set_name(absl::StrCat("node-", number));
  const char* zone = kZones[(number - 1) % std::ssize(kZones)];
  (*node.mutable_metadata()->mutable_labels())[kZoneLabel] = zone;
  return node;
}

}  // namespace pinnace
