#include "tools/pinnace/drill/command.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/output_file.h"
#include "libs/object/errors.h"
#include "tools/drill/drill_file.h"
#include "tools/drill/reports.h"
#include "tools/drill/series.h"
#include "tools/local/shell_word.h"
#include "tools/pinnace/feedback.h"
#include "tools/pinnace/message_stream.h"
#include "tools/pinnace/output.h"
#include "tools/pinnace/progress.h"

namespace pinnace::cli {
namespace {

struct DrillFlags {
  std::vector<std::string> files;
  std::string on = "virtual";
  int seed = 1;
  int seeds = 1;
  std::string junit;
  std::string html;
  drill::ComposeOptions compose;

  bool is_virtual() const { return on == "virtual"; }
};

drill::Backend BackendOf(const DrillFlags& flags) {
  if (flags.is_virtual()) return drill::Backend::kVirtual;
  return flags.on == "local" ? drill::Backend::kLocal : drill::Backend::kCompose;
}

std::string ReplayCommand(const std::string& file, const DrillFlags& flags, int seed) {
  std::string command = absl::StrCat("pinnace drill ", local::ShellWord(file));
  if (flags.is_virtual()) return absl::StrCat(command, " --seed ", seed);
  absl::StrAppend(&command, " --on ", flags.on);
  if (flags.on != "compose") return command;
  const drill::ComposeOptions usual;
  if (flags.compose.image != usual.image) {
    absl::StrAppend(&command, " --image ", local::ShellWord(flags.compose.image));
  }
  if (flags.compose.command != usual.command) {
    absl::StrAppend(&command, " --compose-command ", local::ShellWord(flags.compose.command));
  }
  return command;
}

std::string Heading(const drill::Drill& drill, const DrillFlags& flags) {
  std::string heading = absl::StrCat("Drill ", drill.name, ", on ", flags.on);
  if (flags.is_virtual() && flags.seeds == 1) {
    absl::StrAppend(&heading, ", seed ", flags.seed);
  } else if (flags.is_virtual()) {
    absl::StrAppend(&heading, ", seeds ", flags.seed, " to ", flags.seed + flags.seeds - 1);
  }
  return heading + "\n";
}

std::string SummaryText(const drill::Drill& drill, const drill::SeriesSummary& summary, int runs) {
  std::string text = drill::AvailabilityReport(summary.worst_availability, summary.caveats) + "\n";
  if (const auto& failure = summary.first_failure) {
    absl::StrAppend(&text, failure->headline, "\n", failure->details, "\n");
  }
  const bool failed = summary.failed_runs > 0;
  absl::StrAppend(&text, drill.name, failed ? " FAILED" : " passed");
  if (runs > 1) {
    absl::StrAppend(&text, " in ", failed ? summary.failed_runs : runs, " of ", runs, " runs");
  }
  return text + "\n";
}

// Runs the drill once for each seed, and returns whether all runs passed. A single run prints its
// timeline as it goes. Of several runs, only the first that fails has its timeline printed.
absl::StatusOr<bool> RunSeeds(const drill::Drill& drill, const std::string& file,
                              const DrillFlags& flags, std::vector<drill::TestCase>& cases) {
  Print(Heading(drill, flags));
  const bool single = flags.seeds == 1;
  Progress progress;
  drill::SeriesCallbacks callbacks;
  callbacks.before_run = [&](int finished_runs) {
    if (!single) progress.Show("Runs", finished_runs, flags.seeds);
  };
  callbacks.on_timeline_line = [&](const std::string& line) {
    if (single) Print(line);
  };
  callbacks.on_first_failure = [&](const drill::TestCase& run) {
    if (single) return;
    progress.Clear();
    Print(absl::StrCat("The first to fail is ", run.name, ":\n", run.outcome->timeline));
  };
  callbacks.warn = PrintWarnings;
  callbacks.local_startup = TerminalFeedback();
  callbacks.replay_command = [&](int seed) { return ReplayCommand(file, flags, seed); };

  const drill::SeriesOptions options{.backend = BackendOf(flags),
                                     .first_seed = flags.seed,
                                     .runs = flags.seeds,
                                     .compose = flags.compose};
  const absl::StatusOr<drill::SeriesSummary> summary =
      drill::RunSeries(drill, options, callbacks, cases);
  progress.Clear();
  if (!summary.ok()) return summary.status();
  Print(SummaryText(drill, *summary, flags.seeds));
  return summary->failed_runs == 0;
}

// Reads all the drills and, if none has a mistake, runs them. Returns whether all of them passed.
absl::StatusOr<bool> RunFiles(const DrillFlags& flags, std::vector<drill::TestCase>& cases) {
  std::vector<drill::Drill> drills;
  std::vector<std::string> errors;
  for (const std::string& file : flags.files) {
    if (absl::StatusOr<drill::Drill> drill = drill::ReadDrillFile(file); drill.ok()) {
      PrintWarnings(drill->warnings);
      drills.push_back(*std::move(drill));
    } else {
      errors.emplace_back(drill.status().message());
      cases.push_back({.drill = file, .name = "reading", .error = errors.back()});
    }
  }
  if (!errors.empty()) return JoinErrors(errors);
  bool all_passed = true;
  for (size_t i = 0; i < drills.size(); ++i) {
    if (i > 0) Print("\n");
    const absl::StatusOr<bool> passed = RunSeeds(drills[i], flags.files[i], flags, cases);
    if (!passed.ok()) return passed.status();
    if (!*passed) all_passed = false;
  }
  return all_passed;
}

struct ReportFile {
  std::string name;
  std::string (*render)(const std::vector<drill::TestCase>&);
};

// Checks that the report can be written, before any drill runs. A plain file gets an empty report
// at once, so that an old report cannot be mistaken for this one. A pipe is only checked, as it can
// take only one report.
absl::Status PrepareReport(const ReportFile& report) {
  if (!IsPlainOutput(report.name)) return CheckOutputFile(report.name);
  return WriteOutput(report.name, report.render({}));
}

absl::StatusOr<bool> RunAndReport(const DrillFlags& flags) {
  std::vector<ReportFile> reports;
  if (!flags.junit.empty()) reports.push_back({flags.junit, drill::JUnitReport});
  if (!flags.html.empty()) reports.push_back({flags.html, drill::HtmlReport});
  const auto to_standard_output =
      std::ranges::count_if(reports, IsStandardOutput, &ReportFile::name);
  if (to_standard_output > 1) {
    return absl::InvalidArgumentError(
        "--junit and --html cannot both go to standard output; name a file for one");
  }
  const Handle diverted = to_standard_output > 0 ? PrintToStandardError() : Handle();
  for (const ReportFile& report : reports) {
    if (absl::Status status = PrepareReport(report); !status.ok()) return status;
  }

  std::vector<drill::TestCase> cases;
  absl::StatusOr<bool> passed = RunFiles(flags, cases);
  absl::Status written;
  for (const ReportFile& report : reports) {
    written.Update(WriteOutput(report.name, report.render(cases)));
  }
  if (!written.ok()) return written;
  return passed;
}

}  // namespace

void AddDrillCommand(Command& program) {
  auto flags = std::make_shared<DrillFlags>();
  Command command = program.Subcommand(
      "drill", "Play a story of failures on a cluster of its own, and check what must hold");
  command.Option("file", flags->files, "Drill files").Placeholder("FILE").Required();
  command.Option("--on", flags->on, "Virtual time (default), real processes, or real containers")
      .OneOf({"virtual", "local", "compose"});
  command.Option("--seed", flags->seed, "Decides all chance on virtual time (default: 1)")
      .Placeholder("N")
      .Between(0, 1'000'000'000);
  command.Option("--seeds", flags->seeds, "Run this many times, with the seeds from there on")
      .Placeholder("N")
      .Between(1, 1'000'000);
  command.Option("--junit", flags->junit, "Write a JUnit report; - is standard output")
      .Placeholder("FILE");
  command
      .Option("--html", flags->html,
              "Write the timeline as one page, with charts; - is standard output")
      .Placeholder("FILE");
  command
      .Option("--image", flags->compose.image,
              "Pinnace's image, for compose (default: pinnace:local)")
      .Placeholder("IMAGE")
      .FromEnvironment("PINNACE_IMAGE");
  command.Option("--compose-command", flags->compose.command, "Default: docker compose")
      .Placeholder("WORDS")
      .FromEnvironment("PINNACE_COMPOSE_COMMAND");
  command.Examples(R"(Examples:
  pinnace drill examples/drills/node-loss.yaml
  pinnace drill examples/drills/*.yaml --seeds 100 --junit report.xml
  pinnace drill examples/drills/node-loss.yaml --on compose

The exit status is 0 if every expectation was seen to hold, 1 if one broke, and 2 if a drill could
not be run or what it expects could not be observed.)");
  command.OnCheck([flags] { return RunAndReport(*flags); });
}

}  // namespace pinnace::cli
