#include "tools/local/cluster/cluster_folder.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/files.h"
#include "tests/support/status_matchers.h"
#include "tools/local/cluster/local_cluster.h"
#include "tools/local/daemon.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;
using ::pinnace::test::FailsWith;
using ::pinnace::test::IsOk;

class ClusterFolderTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "pinnace-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    dir_ = pattern;
  }
  void TearDown() override {
    EXPECT_THAT(Daemon::Stop(Daemon::AllIn(dir_), SIGKILL), IsOk());
    fs::remove_all(dir_);
  }

  fs::path dir_;
};

TEST_F(ClusterFolderTest, KilledProcessIsAtOnceNotRunning) {
  const Daemon daemon(dir_, "sleeper");
  ASSERT_THAT(daemon.Start({"/bin/sleep", "600"}), IsOk());
  const pid_t pid = daemon.Pid().value_or(0);
  ASSERT_GT(pid, 0);
  EXPECT_EQ(ReadFile(dir_ / "sleeper.pid").value_or(""), absl::StrCat(pid, "\n"));
  kill(pid, SIGKILL);
  EXPECT_EQ(daemon.Pid(), std::nullopt);
}

TEST_F(ClusterFolderTest, StalePidFileHarmsNoOtherProgram) {
  const Daemon other(dir_, "other");
  ASSERT_THAT(other.Start({"/bin/sleep", "600"}), IsOk());
  fs::copy_file(dir_ / "other.pid", dir_ / "scheduler.pid");
  const Daemon scheduler(dir_, "scheduler");
  EXPECT_EQ(scheduler.Pid(), std::nullopt);
  EXPECT_THAT(Daemon::Stop({scheduler}, SIGKILL), IsOk());
  EXPECT_NE(other.Pid(), std::nullopt);
}

TEST_F(ClusterFolderTest, ProcessDoesNotKeepTheCallersLock) {
  absl::StatusOr<Handle> lock = ClusterFolder(dir_).CreateAndLock();
  ASSERT_THAT(lock, IsOk());
  ASSERT_THAT(Daemon(dir_, "sleeper").Start({"/bin/sleep", "600"}), IsOk());
  lock->Cancel();
  EXPECT_THAT(LockFile(dir_ / "pinnace.lock", WhenLocked::kFail), IsOk());
}

TEST_F(ClusterFolderTest, UpShowsWhyAProcessDidNotStart) {
  const LocalCluster cluster(dir_, dir_ / "bin");
  EXPECT_THAT(cluster.Up({.grpc_port = 0}),
              FailsWith(absl::StatusCode::kNotFound, "bin/pinnace-api-server"));
  ASSERT_THAT(WriteFile(dir_ / "bin/pinnace-api-server", "#!/bin/sh\necho disk full >&2\n", 0755),
              IsOk());
  EXPECT_THAT(cluster.Up({}), FailsWith(absl::StatusCode::kInternal, "disk full"));
}

TEST_F(ClusterFolderTest, LeavesAFolderOfOtherThingsAlone) {
  ASSERT_THAT(WriteFile(dir_ / "data/cluster.db", "mine"), IsOk());
  const LocalCluster cluster(dir_);
  EXPECT_THAT(cluster.Up({.grpc_port = 0}), FailsWith(absl::StatusCode::kFailedPrecondition,
                                                      "\"data/cluster.db\" would be overwritten"));
  EXPECT_THAT(cluster.Wipe(), FailsWith(absl::StatusCode::kFailedPrecondition, "no cluster"));
  EXPECT_TRUE(fs::exists(dir_ / "data/cluster.db"));
}

TEST_F(ClusterFolderTest, WipeKeepsTheUsersFiles) {
  const ClusterFolder folder(dir_);
  ASSERT_THAT(folder.Save({}), IsOk());
  ASSERT_THAT(WriteFile(folder.data() / "cluster.db", "ours"), IsOk());
  ASSERT_THAT(WriteFile(dir_ / "notes", "mine"), IsOk());
  EXPECT_THAT(LocalCluster(dir_).Wipe(), IsOk());
  EXPECT_TRUE(fs::remove(dir_ / "notes"));
  EXPECT_TRUE(fs::is_empty(dir_));
}

}  // namespace
}  // namespace pinnace::local
