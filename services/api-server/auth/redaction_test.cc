#include "pinnace/v1/config.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FromText;
using RedactionTest = RegistryFixture;

TEST_F(RedactionTest, NoComponentIsShownTheData) {
  const ObjectPtr secret = Create(FromText<v1::Secret>(R"(
      metadata { name: 's' finalizers: 'orphan' annotations { key: 'copy' value: 'sesame' } }
      data { key: 'word' value: 'sesame' })"));
  for (const auto role : {Identity::Role::kScheduler, Identity::Role::kAgent}) {
    EXPECT_EQ(ReasonOf(registry_->Get({.role = role}, kinds::kSecret, secret->key()).status()),
              "Forbidden");
  }

  const Identity manager{.role = Identity::Role::kControllerManager};
  const Selection all{.kind = &kinds::kSecret};
  const ObjectPtr redacted = registry_->Get(manager, kinds::kSecret, secret->key()).value();
  auto edited = redacted->As<v1::Secret>();
  edited.mutable_metadata()->clear_finalizers();
  for (const ObjectPtr& shown :
       {redacted, registry_->List(manager, {.selection = all}).value().objects.at(0),
        Watch({.selections = {all}}, manager)->batches.at(0).events.at(0).object,
        Commit(Write::ToUpdate(edited), manager).object}) {
    ASSERT_NE(shown, nullptr);
    EXPECT_THAT(shown->bytes(), testing::Not(testing::HasSubstr("sesame")));
  }
  EXPECT_FALSE(Stored(secret)->HasFinalizer("orphan"));
  EXPECT_EQ(Stored(secret)->Annotation("copy"), "sesame");
  EXPECT_EQ(Stored(secret)->As<v1::Secret>().data().at("word"), "sesame");
}

}  // namespace
}  // namespace pinnace::api_server
