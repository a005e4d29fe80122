#include "libs/contracts/numbered_node.h"

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"

namespace pinnace {

v1::Node NumberedNode(int number) {
  constexpr const char* kZones[] = {"zone-a", "zone-b", "zone-c"};
  v1::Node node;
  node.mutable_metadata()->set_name(absl::StrCat("node-", number));
  (*node.mutable_metadata()->mutable_labels())[kZoneLabel] = kZones[(number - 1) % 3];
  return node;
}

}  // namespace pinnace
