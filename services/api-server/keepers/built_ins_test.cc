#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using BuiltInsTest = RegistryFixture;

TEST_F(BuiltInsTest, BuiltInObjectsAreMadeAgain) {
  for (const auto& [kind, name] :
       {std::pair(&kinds::kService, "kubernetes"), std::pair(&kinds::kServiceAccount, "default")}) {
    const ObjectPtr first = registry_->Get(kAdmin, *kind, {"default", name}).value();
    Must(Write::ToDelete(*first));
    ASSERT_TRUE(time_.RunUntil([&] { return Stored(first) != nullptr; }, absl::Seconds(1)));
    EXPECT_NE(Stored(first)->uid(), first->uid());
  }
}

}  // namespace
}  // namespace pinnace::api_server
