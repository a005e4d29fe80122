#include "libs/kinds/built_in.h"

#include <gtest/gtest.h>

#include "libs/kinds/common/typed_rules.h"
#include "libs/object/kind_set.h"
#include "libs/views/scale.h"
#include "pinnace/v1/objects.h"

namespace pinnace {
namespace {

// TypedRules casts without checking, so rules of another message type would misread every object.
template <typename M>
void ExpectServedAs(const Kind& kind, const KindVersion& served) {
  EXPECT_EQ(&served.kind, &kind) << kind.name << " is served as " << served.kind.name;
  EXPECT_NE(dynamic_cast<const TypedRules<M>*>(&served.rules), nullptr) << kind.name;
}

TEST(BuiltInCatalogTest, ServesEachRowAsItsOwnKind) {
  const absl::Span<const KindVersion> versions = BuiltInCatalog().built_in_versions();
  ASSERT_EQ(versions.size(), BuiltInKinds().size());
  size_t row = 0;
#define PINNACE_KIND(number, Name, package, ...) \
  ExpectServedAs<package::Name>(kinds::k##Name, versions[row++]);
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND
}

TEST(BuiltInCatalogTest, OnlyScalableKindsHaveAScaleSubresource) {
  for (const KindVersion& served : BuiltInCatalog().built_in_versions()) {
    const bool has_scale = served.FindSubresource("scale") != nullptr;
    EXPECT_EQ(has_scale, IsScalable(served.kind)) << served.kind.name;
  }
}

}  // namespace
}  // namespace pinnace
