#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/files.h"
#include "services/kubelet-agent/faults/pod_cgroups.h"

namespace pinnace::kubelet_agent {

// A fixture in which an ordinary folder stands in for /sys/fs/cgroup.
class CgroupsFixture : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(mount_); }

  void Put(const std::string& file, absl::string_view content) {
    ASSERT_TRUE(WriteFile(mount_ / file, content, 0644, Durability::kRemadeAtStart).ok());
  }

  std::string Content(const std::string& file) { return ReadFile(mount_ / file).value(); }

  // Returns each cgroup's id and state, as in "a thawed;b frozen empty;".
  static std::string Listed(const PodCgroups& cgroups) {
    constexpr const char* kFreezerNames[] = {"thawed", "freezing", "frozen"};
    const CgroupsById listed = cgroups.List().value();
    std::string text;
    for (const auto& [id, cgroup] : listed) {
      absl::StrAppend(&text, id, " ", kFreezerNames[static_cast<int>(cgroup.freezer)],
                      cgroup.has_processes ? ";" : " empty;");
    }
    return text;
  }

  const std::filesystem::path mount_ = absl::StrCat(testing::TempDir(), "cgroups-", getpid());
};

}  // namespace pinnace::kubelet_agent
