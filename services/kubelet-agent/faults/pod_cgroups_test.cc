#include "services/kubelet-agent/faults/pod_cgroups.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "services/kubelet-agent/faults/cgroups_fixture.h"

namespace pinnace::kubelet_agent {
namespace {

using PodCgroupsTest = CgroupsFixture;

TEST_F(PodCgroupsTest, ANodeThatHasHadNoPodHasNothingToThaw) {
  const PodCgroups cgroups(mount_);
  EXPECT_EQ(Listed(cgroups), "");
  EXPECT_TRUE(cgroups.ThawAll().ok());
}

TEST_F(PodCgroupsTest, UsesTheFreezerOfVersion1) {
  Put("freezer/pods/freezer.state", "THAWED\n");
  Put("freezer/pods/a/freezer.state", "THAWED\n");
  Put("freezer/pods/a/cgroup.procs", "41\n42\n");
  Put("freezer/pods/b/freezer.state", "FREEZING\n");
  Put("freezer/pods/b/cgroup.procs", "");
  Put("freezer/pods/being-removed/notify_on_release", "0\n");
  const PodCgroups cgroups(mount_);
  EXPECT_EQ(Listed(cgroups), "a thawed;b freezing empty;");

  EXPECT_TRUE(cgroups.Freeze(cgroups.List()->at("a")).ok());
  EXPECT_EQ(Listed(cgroups), "a frozen;b freezing empty;");
  EXPECT_TRUE(cgroups.ThawAll().ok());
  EXPECT_EQ(Listed(cgroups), "a thawed;b thawed empty;");
  EXPECT_TRUE(cgroups.Freeze({.folder = mount_ / "freezer/pods/removed"}).ok());
}

TEST_F(PodCgroupsTest, UsesTheFreezerOfVersion2) {
  const std::string scope = "pods.slice/cri-containerd-a.scope/";
  Put("cgroup.controllers", "cpu pids\n");
  Put(scope + "cgroup.freeze", "0\n");
  Put(scope + "cgroup.events", "populated 1\nfrozen 0\n");
  Put(scope + "cgroup.procs", "");
  Put(scope + "init.scope/cgroup.procs", "41\n");
  const PodCgroups cgroups(mount_);
  EXPECT_EQ(Listed(cgroups), "a thawed;");

  EXPECT_TRUE(cgroups.Freeze(cgroups.List()->at("a")).ok());
  EXPECT_EQ(Listed(cgroups), "a freezing;");
  Put(scope + "cgroup.events", "populated 1\nfrozen 1\n");
  EXPECT_EQ(Listed(cgroups), "a frozen;");
  EXPECT_TRUE(cgroups.ThawAll().ok());
  EXPECT_EQ(Content(scope + "cgroup.freeze"), "0");
}

TEST_F(PodCgroupsTest, KillsTheProcessesBelowACgroupAndThawsIt) {
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(/*seconds=*/30);  // Ends the child if Kill() fails, so that waitpid() cannot hang.
    _exit(pause());
  }
  Put("freezer/pods/a/freezer.state", "FROZEN\n");
  Put("freezer/pods/a/cgroup.procs", "");
  Put("freezer/pods/a/inner/cgroup.procs", absl::StrCat(child, "\n"));

  const PodCgroups cgroups(mount_);
  EXPECT_TRUE(cgroups.Kill(cgroups.List()->at("a")).ok());
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(Content("freezer/pods/a/freezer.state"), "THAWED");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
