#include "tools/pinnace/completion.h"

#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "embedded/cli_completions.h"

namespace pinnace::cli {

void AddCompletionCommand(Command& program) {
  auto shell = std::make_shared<std::string>();
  Command command = program.Subcommand("completion", "Print a shell's completion script");
  command.Option("shell", *shell, "The shell").OneOf({"bash", "fish", "zsh"}).Required();
  command.Examples("Example:\n  source <(pinnace completion bash)");
  command.OnRun([shell] {
    std::cout << EmbeddedCompletion("pinnace." + *shell);
    return absl::OkStatus();
  });
}

}  // namespace pinnace::cli
