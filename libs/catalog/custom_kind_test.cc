#include "libs/catalog/custom_kind.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace pinnace {
namespace {

TEST(VersionPrecedesTest, RanksByMaturityThenNumberThenName) {
  const std::vector<std::string> ranked = {"v10",     "v2",        "v1",    "v11beta1", "v3beta10",
                                           "v3beta2", "v12alpha1", "draft", "v1beta",   "v1x"};
  for (size_t a = 0; a < ranked.size(); ++a) {
    for (size_t b = 0; b < ranked.size(); ++b) {
      EXPECT_EQ(VersionPrecedes(ranked[a], ranked[b]), a < b) << ranked[a] << " " << ranked[b];
    }
  }
}

}  // namespace
}  // namespace pinnace
