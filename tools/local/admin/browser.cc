#include "tools/local/admin/browser.h"

#include <cstdlib>
#include <vector>

#include <absl/strings/str_format.h>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "tools/local/cluster/cluster_folder.h"

namespace pinnace::local {
namespace {

// Fails if there is no program $0, and otherwise starts it on the page $1, in a session of its own
// so that the browser outlives this process.
constexpr char kOpenPageScript[] = R"(command -v "$0" && setsid --fork "$0" "$1" >/dev/null 2>&1)";

std::string BrowserProgram() {
  const absl::string_view chosen = absl::NullSafeStringView(std::getenv("BROWSER"));
  return chosen.empty() ? "xdg-open" : std::string(chosen);
}

}  // namespace

absl::Status OpenInBrowser(const std::filesystem::path& folder, const std::string& login_url) {
  const std::filesystem::path page = folder / kLoginPageFile;
  const std::string redirect = absl::StrFormat(
      "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", login_url);
  absl::Status status = WriteFile(page, redirect, 0600, Durability::kRemadeAtStart);
  if (!status.ok()) return status;

  EventLoop loop;
  const std::vector<std::string> command = {"sh", "-c", kOpenPageScript, BrowserProgram(), page};
  const Handle opener =
      RunProgram(loop, command, /*input=*/"", [&](const absl::StatusOr<std::string>& output) {
        status = output.status();
        loop.Stop();
      });
  loop.Run();
  return status;
}

}  // namespace pinnace::local
