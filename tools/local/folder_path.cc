#include "tools/local/folder_path.h"

#include <cstdlib>
#include <system_error>

#include <absl/strings/str_cat.h>

#include "tools/local/shell_word.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

// Returns the path in an environment variable, which is empty if the variable is not set.
fs::path PathInVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path DefaultFolder() {
  if (fs::path folder = PathInVariable("PINNACE_DIR"); !folder.empty()) return folder;
  if (const fs::path state = PathInVariable("XDG_STATE_HOME"); state.is_absolute()) {
    return state / "pinnace";
  }
  return PathInVariable("HOME") / ".local/state/pinnace";
}

}  // namespace

fs::path ResolveFolder(const std::string& named) {
  const fs::path chosen = named.empty() ? DefaultFolder() : fs::path(named);
  std::error_code ignored;
  const fs::path folder = (fs::current_path(ignored) / chosen).lexically_normal();
  return folder.has_filename() ? folder : folder.parent_path();  // Drops a trailing slash.
}

std::string ProgramFor(const fs::path& folder) {
  if (folder == ResolveFolder(/*named=*/"")) return "pinnace";
  return absl::StrCat("pinnace --dir ", ShellWord(folder));
}

absl::Status NoClusterError(const fs::path& folder) {
  return absl::FailedPreconditionError(absl::StrCat("there is no cluster in ", folder.string(),
                                                    "; start one with `", ProgramFor(folder),
                                                    " up`, or name another folder with --dir"));
}

}  // namespace pinnace::local
