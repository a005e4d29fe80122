#include "services/api-server/discovery/document_cache.h"

#include <cstddef>
#include <string>

#include <gtest/gtest.h>

namespace pinnace::api_server {
namespace {

TEST(DocumentCacheTest, BuildsOnlyWhatIsStaleOrWasPushedOut) {
  const struct {
    const char* key;
    const char* fingerprint;
    size_t size;
    bool builds;
  } steps[] = {
      {"a", "1", 4, true},
      {"b", "1", 4, true},
      {"a", "1", 4, false},
      {"c", "1", 4, true},  // This pushes out b, which was used before a.
      {"a", "1", 4, false},
      {"b", "1", 4, true},
      {"b", "2", 6, true},
      {"a", "1", 4, false},
      {"d", "1", 11, true},  // This is too large to keep, and so pushes
                             // nothing out.
      {"d", "1", 11, true},
      {"b", "2", 6, false},
  };
  DocumentCache cache(/*max_bytes=*/10);
  for (const auto& step : steps) {
    SCOPED_TRACE(&step - steps);
    bool built = false;
    const std::string text = cache.FindOrBuild(step.key, step.fingerprint, [&] {
      built = true;
      return std::string(step.size, *step.key);
    });
    EXPECT_EQ(built, step.builds);
    EXPECT_EQ(text, std::string(step.size, *step.key));
  }
}

}  // namespace
}  // namespace pinnace::api_server
