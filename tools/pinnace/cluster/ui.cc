#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include <absl/strings/str_cat.h>

#include "tools/local/admin/browser.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/connection.h"
#include "tools/local/folder_path.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {
namespace {

absl::Status OpenDashboard(const std::filesystem::path& folder, bool only_print) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  // One small read shows that the cluster serves.
  absl::Status serving = (*cluster)->List({.kind = &kinds::kPriorityClass}).status();
  if (!serving.ok()) return serving;
  const absl::StatusOr<local::HttpsAccess> access = local::ReadHttpsAccess(folder);
  if (!access.ok()) return access.status();
  const std::string url = access->server + "/ui/";
  const std::string login_url = absl::StrCat(url, "#token=", access->token);
  if (only_print) {
    std::cout << login_url << "\n";
    return absl::OkStatus();
  }
  std::cout << "The dashboard is at " << url << "\n";
  const bool found_browser = local::OpenInBrowser(folder, login_url).ok();
  std::cout << (found_browser ? "If no browser opens, " : "No browser was found, but ") << "`"
            << local::ProgramFor(folder) << " ui --print` gives a link that logs in.\n";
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
