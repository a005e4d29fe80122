#include "tools/local/cluster/store_marks.h"

#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "libs/base/files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/well_known.h"
#include "tools/local/daemon.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

fs::path MarkFileOf(const ClusterFolder& folder, const Settings& settings,
                    const std::string& server) {
  return folder.process(server) / (settings.uses_etcd() ? kEtcdMarkFile : kSqliteMarkFile);
}

bool HasHadStore(const ClusterFolder& folder, const Settings& settings) {
  if (settings.awaits_store) return false;
  // The settings of release 0.1.0 have no awaits_store. There, a first start that failed shows as
  // an api-server that was started without a controller-manager.
  const auto was_started = [&folder](const char* process) {
    std::error_code ignored;
    return fs::exists(folder.path() / kLocksFolder / process, ignored);
  };
  const bool failed_to_serve = was_started(kApiServerName) && !was_started(kControllerManagerName);
  return !failed_to_serve;
}

StoreMark LatestMark(const ClusterFolder& folder, const Settings& settings) {
  StoreMark latest;
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    StoreMark mark = ReadStoreMark(MarkFileOf(folder, settings, server)).value_or(StoreMark());
    if (mark.revision > latest.revision) latest = std::move(mark);
  }
  return latest;
}

}  // namespace

Revision HighestMark(const ClusterFolder& folder, const Settings& settings) {
  return LatestMark(folder, settings).revision;
}

absl::Status ShareMarks(const ClusterFolder& folder, const Settings& settings,
                        const Feedback& feedback) {
  const std::vector<std::string> servers = settings.ProcessesOf(kApiServerName);
  for (const std::string& server : servers) {
    if (Daemon(folder.path(), server).Pid()) return absl::OkStatus();
  }
  StoreMark highest = LatestMark(folder, settings);
  if (highest.revision == 0 && HasHadStore(folder, settings)) highest.revision = 1;
  for (const std::string& server : servers) {
    const fs::path file = MarkFileOf(folder, settings, server);
    const absl::StatusOr<StoreMark> mark = ReadStoreMark(file);
    if (!mark.ok()) return mark.status();
    if (mark->damaged && highest.cluster_id.empty()) {
      feedback.warn(DamagedMarkWarning(file) + ".");
    }
    if (mark->revision == highest.revision) continue;
    std::error_code ignored;  // Writing the mark reports any problem with the folder.
    fs::create_directories(file.parent_path(), ignored);
    if (absl::Status status = WriteStoreMark(file, highest); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<Handle> GiveConsent(const ClusterFolder& folder, const Settings& settings,
                                   const std::string& consent) {
  std::vector<fs::path> files;
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    files.push_back(folder.process(server) / consent);
  }
  Handle withdraw([files] {
    std::error_code ignored;
    for (const fs::path& file : files) fs::remove(file, ignored);
  });
  for (const fs::path& file : files) {
    absl::Status status = WriteFile(file, "", 0644, Durability::kRemadeAtStart);
    if (!status.ok()) return status;
  }
  return withdraw;
}

}  // namespace pinnace::local
