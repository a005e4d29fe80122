#include "services/kubelet-agent/runtimes/cri/pod_setup/capabilities.h"

#include <sys/prctl.h>

#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace pinnace::kubelet_agent {
namespace {

// The capabilities, in the order of their numbers.
constexpr char kCapabilityNames[] =
    "CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP LINUX_IMMUTABLE "
    "NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO "
    "SYS_CHROOT SYS_PTRACE SYS_PACCT SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME "
    "SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE AUDIT_CONTROL SETFCAP MAC_OVERRIDE MAC_ADMIN SYSLOG "
    "WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE";

}  // namespace

std::string CanonicalCapability(absl::string_view name) {
  const std::string upper = absl::AsciiStrToUpper(name);
  return std::string(absl::StripPrefix(upper, "CAP_"));
}

std::optional<Capabilities> CapabilitiesNamed(absl::string_view name) {
  const std::string wanted = CanonicalCapability(name);
  Capabilities bit = 1;
  for (absl::string_view known : absl::StrSplit(kCapabilityNames, ' ')) {
    if (known == wanted) return bit;
    bit <<= 1;
  }
  if (wanted == "ALL") return bit - 1;
  return std::nullopt;
}

Capabilities BoundingCapabilities() {
  Capabilities set = 0;
  for (unsigned long number = 0; number < std::numeric_limits<Capabilities>::digits; ++number) {
    if (prctl(PR_CAPBSET_READ, number) == 1) set |= Capabilities{1} << number;
  }
  return set;
}

}  // namespace pinnace::kubelet_agent
