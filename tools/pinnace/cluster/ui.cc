#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/connection.h"
#include "tools/local/folder_path.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {
namespace {

// Other users can see a browser's arguments, so the token goes by way of a private file.
absl::Status OpenInBrowser(const std::filesystem::path& folder, const std::string& login_url) {
  const std::filesystem::path page = folder / local::kLoginPageFile;
  absl::Status status = WriteFile(
      page,
      absl::StrFormat("<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n",
                      login_url),
      0600, Durability::kRemadeAtStart);
  if (!status.ok()) return status;
  const char* browser = std::getenv("BROWSER");
  EventLoop loop;
  // A browser that this starts must outlive the command.
  const Handle opener =
      RunProgram(loop,
                 {"sh", "-c", R"(command -v "$0" && setsid --fork "$0" "$1" >/dev/null 2>&1)",
                  browser != nullptr && *browser != 0 ? browser : "xdg-open", page},
                 "", [&](const absl::StatusOr<std::string>& output) {
                   status = output.status();
                   loop.Stop();
                 });
  loop.Run();
  return status;
}

absl::Status OpenDashboard(const std::filesystem::path& folder, bool only_print) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  if (absl::Status status = (*cluster)->List({.kind = &kinds::kPriorityClass}).status();
      !status.ok()) {
    return status;
  }
  const absl::StatusOr<local::HttpsAccess> access = local::ReadHttpsAccess(folder);
  if (!access.ok()) return access.status();
  const std::string url = access->server + "/ui/";
  const std::string login_url = absl::StrCat(url, "#token=", access->token);
  if (only_print) {
    std::cout << login_url << "\n";
    return absl::OkStatus();
  }
  std::cout << "The dashboard is at " << url << "\n"
            << (OpenInBrowser(folder, login_url).ok() ? "If no browser opens, "
                                                      : "No browser was found, but ")
            << "`" << local::ProgramFor(folder) << " ui --print` gives a link that logs in.\n";
  std::cout << "A browser warns of its certificate, unless it trusts "
            << (folder / local::kCaFile).string() << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddUiCommand(Command& program, const GlobalOptions& globals) {
  auto only_print = std::make_shared<bool>();
  Command command = program.Subcommand("ui", "Open the live dashboard in a browser");
  command.Flag("--print", *only_print, "Only print a link, which holds the administrator's token");
  command.Examples(R"(Examples:
  pinnace ui
  BROWSER=firefox pinnace ui)");
  command.OnRun([only_print, &globals] { return OpenDashboard(globals.Folder(), *only_print); });
}

}  // namespace pinnace::cli
