#include "libs/views/metadata.h"

#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::MakePod;

TEST(MetadataViewTest, ReadsAndReplacesFields) {
  for (const char* text :
       {"", "metadata { resource_version: '3' deletion_grace_period_seconds: 30 }"}) {
    SCOPED_TRACE(text);
    v1::Pod pod = MakePod("web", {{"app", "web"}}, text);
    const ObjectPtr object = Object::From(pod);
    EXPECT_EQ(DeletionGraceSecondsOf(*object), pod.metadata().deletion_grace_period_seconds());
    pod.mutable_metadata()->set_resource_version("42");
    EXPECT_EQ(WithResourceVersion(object->bytes(), 42), Encode(pod));
    pod.mutable_metadata()->clear_labels();
    EXPECT_EQ(WithMetadata(*object, pod.metadata()), Encode(pod));
  }
}

}  // namespace
}  // namespace pinnace
