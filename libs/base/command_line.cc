#include "libs/base/command_line.h"

#include <cstdio>
#include <map>
#include <type_traits>
#include <utility>

#include <CLI/CLI.hpp>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/types/span.h>

#include "libs/base/error_prefix.h"
#include "libs/base/text.h"
#include "libs/base/version.h"

namespace pinnace {
namespace {

constexpr int kBadUsageStatus = 2;
constexpr int kCheckErrorStatus = 2;  // A check exits with 1 when its answer is "no".

template <typename Target>
CLI::Option* AddDuration(CLI::App& app, const std::string& names, Target& target,
                         const std::string& help) {
  const auto parse = [&target, names](const std::string& text) {
    absl::Duration duration;
    if (!absl::ParseDuration(text, &duration) || duration < absl::ZeroDuration() ||
        duration == absl::InfiniteDuration()) {
      throw CLI::ValidationError(
          names, absl::StrCat("\"", text, "\" is not a length of time, such as 500ms, 4s or 2h"));
    }
    target = duration;
  };
  return app.add_option_function<std::string>(names, parse, help)->type_name("TIME");
}

// Returns the choices that OneOf() gave an option. CLI11 shows them in the type's name, as
// "TEXT:{fast,kubernetes}".
std::vector<std::string> ChoicesOf(const CLI::Option& option) {
  const std::vector<std::string> parts =
      absl::StrSplit(option.get_type_name(), absl::ByAnyChar("{}"));
  if (parts.size() != 3) return {};
  return absl::StrSplit(parts[1], ',');
}

// Returns the option that `word` names in `command` or in one of its parents, if that option takes
// a value, and otherwise null.
const CLI::Option* FindOptionWithValue(const CLI::App& command, const std::string& word) {
  if (!word.starts_with("-")) return nullptr;
  const CLI::Option* found = nullptr;
  for (const CLI::App* scope = &command; scope != nullptr; scope = scope->get_parent()) {
    const CLI::Option* option = scope->get_option_no_throw(word);
    if (option != nullptr && option->get_expected_min() > 0) found = option;
  }
  return found;
}

// Returns the long options of `command`, and those of its parents that take a value.
std::vector<std::string> LongOptionsOf(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::App* scope = &command; scope != nullptr; scope = scope->get_parent()) {
    for (const CLI::Option* option : scope->get_options()) {
      if (scope != &command && option->get_expected_min() == 0) continue;
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
  }
  return names;
}

// Returns the choices of the first positional argument that has any, and the visible subcommands.
std::vector<std::string> BareWordsOf(const CLI::App& command) {
  std::vector<std::string> words;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() && words.empty()) words = ChoicesOf(*option);
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    const bool is_hidden = subcommand->get_group().empty();
    if (!is_hidden) words.push_back(subcommand->get_name());
  }
  return words;
}

}  // namespace

struct Command::Program {
  CLI::App app;
  std::map<const CLI::App*, std::function<absl::Status()>> actions;
  bool shares_options = false;
  int failure_status = 1;
};

Command::Argument Command::Argument::Required() { return Argument(option_->required()); }

Command::Argument Command::Argument::Placeholder(const std::string& name) {
  return Argument(option_->type_name(name));
}

Command::Argument Command::Argument::OneOf(const std::vector<std::string>& choices) {
  return Argument(option_->check(CLI::IsMember(choices)));
}

Command::Argument Command::Argument::Between(int least, int most) {
  return Argument(option_->check(CLI::Range(least, most).description("")));
}

Command::Argument Command::Argument::FromEnvironment(const std::string& variable) {
  return Argument(option_->envname(variable));
}

Command::Command(const std::string& name, const std::string& summary)
    : program_(std::make_shared<Program>()), app_(&program_->app) {
  app_->name(name)->description(summary);
  app_->set_version_flag(
      "--version", absl::StrCat(name, " ", kVersion, " (Kubernetes ", kKubernetesVersion, ")"),
      "Print the version and exit");
}

Command::Command(std::shared_ptr<Program> program, CLI::App* app)
    : program_(std::move(program)), app_(app) {}

Command Command::Subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  CLI::App* subcommand = app_->add_subcommand(name, summary);
  subcommand->footer("")->group("Commands")->fallthrough(program_->shares_options);
  return {program_, subcommand};
}

void Command::Hide() { app_->group(""); }

void Command::Examples(const std::string& text) { app_->footer(text); }

void Command::ShareOptionsWithSubcommands() { program_->shares_options = true; }

template <typename T>
Command::Argument Command::Option(const std::string& names, T& value, const std::string& help) {
  if constexpr (std::is_same_v<T, absl::Duration> ||
                std::is_same_v<T, std::optional<absl::Duration>>) {
    return Argument(AddDuration(*app_, names, value, help));
  } else {
    CLI::Option* option = app_->add_option(names, value, help);
    // A repeatable option takes one value each time, and leaves the next word to the positionals.
    if (option->nonpositional()) option->allow_extra_args(false);
    return Argument(option);
  }
}

#define PINNACE_OPTION_TYPE(T) \
  template Command::Argument Command::Option(const std::string&, T&, const std::string&)
PINNACE_OPTION_TYPE(std::string);
PINNACE_OPTION_TYPE(int);
PINNACE_OPTION_TYPE(int64_t);
PINNACE_OPTION_TYPE(absl::Duration);
PINNACE_OPTION_TYPE(std::optional<std::string>);
PINNACE_OPTION_TYPE(std::optional<int>);
PINNACE_OPTION_TYPE(std::optional<int64_t>);
PINNACE_OPTION_TYPE(std::optional<absl::Duration>);
PINNACE_OPTION_TYPE(std::vector<std::string>);
#undef PINNACE_OPTION_TYPE

Command::Argument Command::Flag(const std::string& names, bool& value, const std::string& help) {
  return Argument(app_->add_flag(names, value, help));
}

void Command::OnRun(std::function<absl::Status()> action) {
  program_->actions[app_] = std::move(action);
}

void Command::OnCheck(std::function<absl::StatusOr<bool>()> action) {
  OnRun([&program = *program_, action = std::move(action)] {
    const absl::StatusOr<bool> holds = action();
    if (holds.ok()) return *holds ? absl::OkStatus() : absl::AbortedError("");
    program.failure_status = kCheckErrorStatus;
    return holds.status();
  });
}

std::vector<std::string> Command::Completions(const std::vector<std::string>& words) const {
  if (words.empty()) return {};
  const CLI::App* command = app_;
  const CLI::Option* awaiting_value = nullptr;
  for (const std::string& word : absl::MakeSpan(words).first(words.size() - 1)) {
    // Bash makes a word of its own of the equals sign in --flag=value.
    if (word == "=") continue;
    if (awaiting_value != nullptr) {
      awaiting_value = nullptr;  // This word is the value.
      continue;
    }
    awaiting_value = FindOptionWithValue(*command, word);
    for (const CLI::App* subcommand : command->get_subcommands({})) {
      if (subcommand->check_name(word)) command = subcommand;
    }
  }
  std::vector<std::string> found;
  if (awaiting_value != nullptr) {
    found = ChoicesOf(*awaiting_value);
  } else if (words.back().starts_with("-")) {
    found = LongOptionsOf(*command);
  } else {
    found = BareWordsOf(*command);
  }
  const std::string typed = words.back() == "=" ? "" : words.back();
  std::erase_if(found, [&](const std::string& each) { return !each.starts_with(typed); });
  return found;
}

int Command::Main(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : kBadUsageStatus;
  }
  const CLI::App* chosen = app_;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  const auto action = program_->actions.find(chosen);
  if (action == program_->actions.end()) {
    absl::FPrintF(stderr, "%s", app_->help());
    return kBadUsageStatus;
  }
  const absl::Status status = action->second();
  if (!status.message().empty()) {
    absl::FPrintF(stderr, "%s%s\n", kErrorPrefix, Printable(status.message()));
  }
  return status.ok() ? 0 : program_->failure_status;
}

}  // namespace pinnace
