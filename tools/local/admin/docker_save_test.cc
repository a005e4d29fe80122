#include "tools/local/admin/docker_save.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/files.h"
#include "tests/support/status_matchers.h"

namespace pinnace::local {
namespace {

using ::pinnace::test::FailsWith;
using ::pinnace::test::IsOk;

// Runs each test with a PATH that has no program but the script that the test installs.
class DockerSaveTest : public testing::Test {
 protected:
  void SetUp() override {
    old_path_ = std::string(absl::NullSafeStringView(std::getenv("PATH")));
    std::string pattern = testing::TempDir() + "pinnace-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    setenv("PATH", folder_.c_str(), /*replace=*/1);
  }
  void TearDown() override {
    setenv("PATH", old_path_.c_str(), /*replace=*/1);
    std::filesystem::remove_all(folder_);
  }

  void InstallDocker(const std::string& script) {
    ASSERT_THAT(WriteFile(folder_ / "docker", "#!/bin/sh\n" + script, 0755), IsOk());
  }

  std::string old_path_;
  std::filesystem::path folder_;
};

TEST_F(DockerSaveTest, ReturnsTheOutputAndThenAnEmptyPart) {
  InstallDocker(R"(echo "$@")");
  DockerSave archive;
  ASSERT_THAT(archive.Start({"web:1", "db:2"}), IsOk());
  EXPECT_EQ(archive.Next().value_or("failed"), "save -- web:1 db:2\n");
  EXPECT_EQ(archive.Next().value_or("failed"), "");
}

TEST_F(DockerSaveTest, QuotesDockersError) {
  InstallDocker("echo no such image >&2; exit 1");
  DockerSave archive;
  ASSERT_THAT(archive.Start({"web:1"}), IsOk());
  EXPECT_THAT(archive.Next(), FailsWith(absl::StatusCode::kFailedPrecondition,
                                        "`docker save` failed: no such image"));
}

TEST_F(DockerSaveTest, SaysThatDockerIsMissing) {
  EXPECT_THAT(DockerSave().Start({"web:1"}),
              FailsWith(absl::StatusCode::kFailedPrecondition, "no `docker` on the PATH"));
}

}  // namespace
}  // namespace pinnace::local
