#include "tools/local/cluster/startup_errors.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/contracts/server_errors.h"
#include "libs/contracts/store_files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/well_known.h"
#include "tools/local/daemon.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

// Restates the advice about a refused store with the flags of `pinnace up`. The api-server's own
// advice is for users who start it themselves.
std::string AdviceForRefusedStore(const ClusterFolder& folder, absl::string_view server_error) {
  const std::string pinnace = ProgramFor(folder.path());
  std::string advice = absl::StrCat(
      "The store was left as it is. If you have the right one, put it back.\n"
      "To start afresh with an empty cluster:\n  ",
      pinnace, " up --start-afresh\nTo restore a snapshot, start afresh and then run:\n  ", pinnace,
      " snapshot restore FILE");
  if (absl::StrContains(server_error, kAcceptStoreFile)) {
    absl::StrAppend(&advice, "\nTo go on with the sound objects that are left:\n  ", pinnace,
                    " up --accept-store");
  }
  return advice;
}

}  // namespace

StartupErrorFinder::StartupErrorFinder(ClusterFolder folder, const Settings& settings)
    : folder_(std::move(folder)) {
  for (const std::string& server : settings.ProcessesOf(kApiServerName)) {
    old_log_sizes_[server] = SizeOfFile(Daemon(folder_.path(), server).log());
  }
}

absl::Status StartupErrorFinder::Find() const {
  const std::string error_start = absl::StrCat("\n", kErrorPrefix);
  for (const auto& [server, old_size] : old_log_sizes_) {
    const std::filesystem::path log = Daemon(folder_.path(), server).log();
    const std::string text = ReadFile(log).value_or("");
    const std::string new_text = "\n" + text.substr(std::min(old_size, text.size()));
    const size_t position = new_text.rfind(error_start);
    if (position == std::string::npos) continue;

    const std::string error = new_text.substr(position + error_start.size());
    const std::string cause = error.substr(0, error.find('\n'));
    const bool refused_store = absl::StrContains(error, kStartAfreshFile);
    const std::string advice = refused_store ? AdviceForRefusedStore(folder_, error)
                                             : absl::StrCat("Its log is ", log.string());
    return absl::FailedPreconditionError(
        absl::StrCat(server, " cannot start: ", cause, "\n", advice));
  }
  return absl::OkStatus();
}

}  // namespace pinnace::local
