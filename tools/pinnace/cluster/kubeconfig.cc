#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "tools/local/admin/kubeconfigs.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/shell_word.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;

struct KubeconfigFlags {
  bool merge = false;
  std::optional<std::string> context;
  bool use = false;
};

void PrintMerge(const local::KubeconfigMergeReport& report, const std::string& context) {
  if (report.backup) {
    std::cout << "Saved the file as it was, with any comments, as " << report.backup->string()
              << ".\n";
  }
  if (report.readable_by_others) {
    std::cerr << "warning: other users can read the cluster's token; run `chmod 600 "
              << local::ShellWord(report.real_file) << "`\n";
  }
  const std::string context_flag =
      report.is_current ? "" : absl::StrCat("--context ", local::ShellWord(context), " ");
  std::cout << report.named_file.string() << (report.changed ? " now has" : " already has")
            << " the context \"" << context << "\". Try:\n  kubectl " << context_flag
            << "get nodes\n";
}

absl::Status Merge(const fs::path& folder, const KubeconfigFlags& flags) {
  const std::string name = flags.context.value_or(local::kDefaultContext);
  if (name.empty() || !absl::c_all_of(name, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("--context must be a name in ASCII, with no spaces");
  }
  const absl::StatusOr<local::HttpsAccess> access = local::ReadHttpsAccess(folder);
  if (!access.ok()) return access.status();
  const absl::StatusOr<local::KubeconfigMergeReport> report = local::MergeIntoUserKubeconfig(
      {.access = *access, .folder = folder, .name = name, .make_current = flags.use});
  if (!report.ok()) return report.status();
  PrintMerge(*report, name);
  return absl::OkStatus();
}

absl::Status Kubeconfig(const fs::path& folder, const KubeconfigFlags& flags) {
  if (!flags.merge && (flags.context || flags.use)) {
    return absl::InvalidArgumentError("--context and --use go with --merge");
  }
  const absl::StatusOr<fs::path> file = local::FindClusterKubeconfig(folder);
  if (!file.ok()) return file.status();
  if (flags.merge) return Merge(folder, flags);
  std::cout << file->string() << "\n";
  return absl::OkStatus();
}

}  // namespace

void AddKubeconfigCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<KubeconfigFlags>();
  Command command = program.Subcommand(
      "kubeconfig", "Print the path of the cluster's kubeconfig, or merge it into yours");
  command.Flag("--merge", flags->merge,
               "Add a context to the first file in $KUBECONFIG, or else to ~/.kube/config");
  command
      .Option("--context", flags->context,
              absl::StrCat("The name of that context (default: ", local::kDefaultContext, ")"))
      .Placeholder("NAME");
  command.Flag("--use", flags->use, "Also make it the current context");
  command.Examples(R"text(Examples:
  export KUBECONFIG="$(pinnace kubeconfig)"   For this shell only
  pinnace kubeconfig --merge --use            For every shell
  pinnace kubeconfig --dir .pinnace --merge --context compose

Merging keeps every other entry of your file, but not its comments, so it leaves a backup beside
it. Merge again after the cluster's port has changed, or after a wipe.)text");
  command.OnRun([flags, &globals] { return Kubeconfig(globals.Folder(), *flags); });
}

}  // namespace pinnace::cli
