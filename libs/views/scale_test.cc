#include "libs/views/scale.h"

#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "libs/object/kind_set.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::ObjectFromText;

TEST(ScaleViewTest, ReadsAndSetsTheReplicasOfEachScalableKind) {
  for (const Kind* kind : BuiltInKinds()) {
    if (!IsScalable(*kind)) continue;
    SCOPED_TRACE(kind->QualifiedPlural());
    const ObjectPtr object = ObjectFromText(*kind, "spec { replicas: 3 } status { replicas: 2 }");
    EXPECT_EQ(ReplicasOf(*object), 3);
    EXPECT_EQ(CurrentReplicasOf(*object), 2);
    const auto scaled = object->ToMessage();
    SetReplicas(*scaled, 0);
    EXPECT_EQ(Encode(*scaled),
              ObjectFromText(*kind, "spec { replicas: 0 } status { replicas: 2 }")->bytes());
  }
}

}  // namespace
}  // namespace pinnace
