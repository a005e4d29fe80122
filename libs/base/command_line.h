#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace pinnace {

// A program or one of its subcommands. This class wraps CLI11, whose own header is slow to compile.
//
//   Command program("pinnace", "A small Kubernetes control plane.");
//   Command up = program.Subcommand("up", "Start a cluster");
//   up.Option("--nodes", options->nodes, "How many nodes").Placeholder("N");
//   up.OnRun([options] { return Up(*options); });
//   return program.Main(argc, argv);
class Command {
 public:
  // One option, flag or positional argument. Each method adds a property and returns the argument.
  class Argument {
   public:
    explicit Argument(CLI::Option* option) : option_(option) {}
    Argument Required();
    Argument Placeholder(const std::string& name);
    Argument OneOf(const std::vector<std::string>& choices);
    Argument Between(int least, int most);
    Argument FromEnvironment(const std::string& variable);

   private:
    CLI::Option* option_;
  };

  Command(const std::string& name, const std::string& summary);

  Command Subcommand(const std::string& name, const std::string& summary);
  // Leaves this subcommand out of its parent's help.
  void Hide();
  // Sets the text for the end of --help, which is printed as given.
  void Examples(const std::string& text);
  // Lets this command's options also follow the name of a subcommand.
  void ShareOptionsWithSubcommands();

  // Declares an option that is parsed into `value`. `names` is "-o,--output", or a bare word for a
  // positional argument. T is std::string, int, int64_t or absl::Duration ("1m30s"), an optional of
  // one, or std::vector<std::string>.
  template <typename T>
  Argument Option(const std::string& names, T& value, const std::string& help);
  Argument Flag(const std::string& names, bool& value, const std::string& help);

  // Sets what Main() runs when this is the innermost command named.
  void OnRun(std::function<absl::Status()> action);

  // Sets the action of a command that checks something, as grep and diff do. The exit status is 0
  // if the action returns true, 1 if it returns false, and 2 after an error.
  void OnCheck(std::function<absl::StatusOr<bool>()> action);

  // Returns the subcommands, flags or choices to which a shell could complete the last of `words`.
  std::vector<std::string> Completions(const std::vector<std::string>& words) const;

  // Parses the arguments and runs the action of the innermost command named. Returns the exit
  // status: 0, 1 after printing the action's error (unless its message is empty), or 2 for bad
  // usage.
  int Main(int argc, const char* const* argv);

 private:
  struct Program;
  Command(std::shared_ptr<Program> program, CLI::App* app);

  std::shared_ptr<Program> program_;
  CLI::App* app_;
};

}  // namespace pinnace
