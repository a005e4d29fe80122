#include "services/kubelet-agent/runtimes/cri/machine.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/files.h"
#include "libs/base/ip_address.h"
#include "libs/base/version.h"
#include "libs/object/quantity.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns a file's text without the white space around it, or an empty string if it cannot be read.
std::string TextOf(const std::filesystem::path& path) {
  return std::string(absl::StripAsciiWhitespace(ReadFile(path).value_or("")));
}

// Parses a cgroup's limit. Returns zero for "max", -1 and whatever else means no limit.
int64_t LimitIn(absl::string_view text) {
  int64_t limit = 0;
  return absl::SimpleAtoi(text, &limit) && limit > 0 ? limit : 0;
}

// The CPU time that a cgroup may use in each period. Zero means no limit.
struct CpuQuota {
  int64_t quota = 0;
  int64_t period = 0;
};

std::string OsImage() {
  const std::string release = TextOf("/etc/os-release");
  for (absl::string_view line : absl::StrSplit(release, '\n')) {
    if (absl::ConsumePrefix(&line, "PRETTY_NAME=")) {
      return std::string(absl::StripSuffix(absl::StripPrefix(line, "\""), "\""));
    }
  }
  return "Linux";
}

std::string DefaultInterface() {
  const std::string routes = TextOf("/proc/net/route");
  for (const absl::string_view line : absl::StrSplit(routes, '\n')) {
    const std::vector<absl::string_view> columns = absl::StrSplit(line, '\t');
    constexpr size_t kMask = 7;
    if (columns.size() > kMask && columns[kMask] == "00000000") return std::string(columns[0]);
  }
  return "";
}

Ipv4Address Ipv4Of(const sockaddr* address) {
  return {ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr)};
}

}  // namespace

MachineSize WithinCgroup(MachineSize size, const std::filesystem::path& cgroup) {
  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    const int64_t limit = LimitIn(TextOf(cgroup / file));
    if (limit != 0) size.memory_bytes = std::min(size.memory_bytes, limit);
  }
  const std::pair<std::string, std::string> cpu_max =
      absl::StrSplit(TextOf(cgroup / "cpu.max"), ' ');
  const CpuQuota unified{.quota = LimitIn(cpu_max.first), .period = LimitIn(cpu_max.second)};
  const CpuQuota legacy{.quota = LimitIn(TextOf(cgroup / "cpu/cpu.cfs_quota_us")),
                        .period = LimitIn(TextOf(cgroup / "cpu/cpu.cfs_period_us"))};
  for (const auto& [quota, period] : {unified, legacy}) {
    if (quota == 0 || period == 0) continue;
    size.milli_cpu = std::min(size.milli_cpu, quota * 1000 / period);
  }
  return size;
}

v1::NodeStatus MeasureMachine(const std::filesystem::path& root_dir) {
  cpu_set_t allowed;
  const bool has_affinity = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  const int64_t cores = has_affinity ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  const MachineSize size = WithinCgroup(
      {.milli_cpu = cores * 1000, .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)},
      "/sys/fs/cgroup");

  v1::NodeStatus status;
  auto& capacity = *status.mutable_capacity();
  const auto in_bytes = [](int64_t bytes) {
    return Quantity::FromValue(bytes, Quantity::Style::kBinary).ToString();
  };
  capacity["cpu"].set_value(Quantity::FromMilli(size.milli_cpu).ToString());
  capacity["memory"].set_value(in_bytes(size.memory_bytes));
  capacity["pods"].set_value("110");
  std::error_code error;
  if (const auto disk = std::filesystem::space(root_dir, error); !error) {
    capacity["ephemeral-storage"].set_value(in_bytes(static_cast<int64_t>(disk.capacity)));
  }

  v1::NodeSystemInfo& info = *status.mutable_node_info();
  info.set_machine_id(TextOf("/etc/machine-id"));
  info.set_boot_id(TextOf("/proc/sys/kernel/random/boot_id"));
  if (utsname kernel{}; uname(&kernel) == 0) info.set_kernel_version(kernel.release);
  info.set_os_image(OsImage());
  info.set_kubelet_version(absl::StrCat(kKubernetesVersion, "+pinnace"));
  return status;
}

KernelFeatures DetectKernelFeatures() {
  KernelFeatures features;
  // Only cgroup v2 has this file. runc refuses a setting for a controller that it does not list.
  features.cgroup_v2 = absl::StrContains(TextOf("/sys/fs/cgroup/cgroup.controllers"), "memory");
  // A node that is itself a container sees that its host has AppArmor, but cannot load a profile.
  std::error_code ignored;
  features.app_armor = TextOf("/sys/module/apparmor/parameters/enabled") == "Y" &&
                       std::filesystem::exists("/sys/kernel/security/apparmor", ignored);
  return features;
}

std::string MachineAddress() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return "";
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  const std::string default_interface = DefaultInterface();
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET) continue;
    // The node's end of each pod's link has an address too, with a mask of 32 bits.
    const bool leads_out = (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
                           Ipv4Of(each->ifa_netmask).bits != INADDR_BROADCAST;
    const bool is_chosen =
        default_interface.empty() ? leads_out : default_interface == each->ifa_name;
    if (is_chosen) return Ipv4Of(each->ifa_addr).ToString();
  }
  return "";
}

}  // namespace pinnace::kubelet_agent
