#include "tools/pinnace/drill/command.h"

#include <algorithm>
#include <iostream>

#include <absl/strings/str_format.h>

#include "libs/base/output_file.h"
#include "libs/object/errors.h"
#include "libs/text/table.h"
#include "tools/drill/clusters/real_target_cluster.h"
#include "tools/drill/clusters/virtual_target_cluster.h"
#include "tools/drill/drill_file.h"
#include "tools/drill/reports.h"
#include "tools/drill/runner.h"
#include "tools/local/shell_word.h"
#include "tools/pinnace/objects/message_stream.h"
#include "tools/pinnace/objects/output.h"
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

absl::StatusOr<drill::Outcome> RunOnce(const drill::Drill& drill, const DrillFlags& flags, int seed,
                                       const drill::Monitor::Printer& print) {
  absl::StatusOr<std::unique_ptr<drill::TargetCluster>> cluster =
      flags.is_virtual() ? std::make_unique<drill::VirtualTargetCluster>(drill.cluster_spec, seed)
      : flags.on == "local" ? drill::StartLocalCluster(drill.cluster_spec)
                            : drill::StartComposeCluster(drill.cluster_spec, flags.compose);
  if (!cluster.ok()) return cluster.status();
  return drill::RunDrill(drill, *std::move(cluster), print);
}

std::string AvailabilityTable(const std::map<inspect::ObjectRef, drill::Availability>& workloads) {
  if (workloads.empty()) return "";
  Table table;
  table.Add({"WORKLOAD", "LOWEST READY", "TIME TO RECOVER"});
  for (const auto& [workload, availability] : workloads) {
    const std::optional<absl::Duration> time = availability.time_to_recover();
    table.Add({workload.ToString(),
               absl::StrCat(availability.lowest().ready, " of ", availability.lowest().of),
               !availability.fell_short() ? "-"
               : time                     ? absl::StrFormat("%.3fs", absl::ToDoubleSeconds(*time))
                                          : "not recovered"});
  }
  return "\n" + table.Take();
}

std::string CaveatLines(const drill::Caveats& caveats) {
  std::string text = caveats.empty() ? "" : "\n";
  for (const auto& [about, caveat] : caveats) absl::StrAppend(&text, caveat, "\n");
  return text;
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

// One run prints its timeline as it goes. Of several, only the first that fails does.
absl::StatusOr<bool> RunSeeds(const drill::Drill& drill, const std::string& file,
                              const DrillFlags& flags, std::vector<drill::TestCase>& cases) {
  const bool single = flags.seeds == 1;
  const auto print = [single](const std::string& line) {
    if (!single) return;
    Print(line);
    std::cout.flush();
  };
  const std::string seeds =
      single ? absl::StrCat(", seed ", flags.seed)
             : absl::StrCat(", seeds ", flags.seed, " to ", flags.seed + flags.seeds - 1);
  Print(
      absl::StrCat("Drill ", drill.name, ", on ", flags.on, flags.is_virtual() ? seeds : "", "\n"));
  std::cout.flush();
  std::map<inspect::ObjectRef, drill::Availability> worst;
  drill::Caveats caveats;
  std::string report;
  int failures = 0;
  Progress progress;
  for (int seed = flags.seed; seed < flags.seed + flags.seeds; ++seed) {
    if (!single) progress.Show("Runs", seed - flags.seed, flags.seeds);
    const absl::Time start = absl::Now();
    absl::StatusOr<drill::Outcome> outcome = RunOnce(drill, flags, seed, print);
    drill::TestCase& test = cases.emplace_back(drill::TestCase{
        drill.name, absl::StrCat(flags.on, flags.is_virtual() ? ", seed " : ", run ", seed),
        absl::Now() - start});
    if (!outcome.ok()) {
      test.error = std::string(outcome.status().message());
      if (single) return outcome.status();
      return absl::Status(
          outcome.status().code(),
          absl::StrCat(test.error, "\nReplay it with: ", ReplayCommand(file, flags, seed)));
    }
    caveats.insert(outcome->caveats.begin(), outcome->caveats.end());
    for (const auto& [workload, availability] : outcome->workloads) {
      worst.emplace(workload, availability).first->second.Merge(availability);
    }
    if (seed != flags.seed && !outcome->failure) continue;
    test.availability = AvailabilityTable(outcome->workloads) + CaveatLines(outcome->caveats);
    drill::Outcome& kept = test.outcome.emplace(*std::move(outcome));
    if (!kept.failure) continue;
    drill::Outcome::Failure& failure = *kept.failure;
    absl::StrAppend(&failure.details, "\nReplay it with: ", ReplayCommand(file, flags, seed), "\n");
    if (++failures > 1) continue;
    progress.Clear();
    if (!single) Print(absl::StrCat("The first to fail is ", test.name, ":\n", kept.timeline));
    report = absl::StrCat(failure.headline, "\n", failure.details, "\n");
  }
  progress.Clear();
  const std::string runs = single ? ""
                                  : absl::StrCat(" in ", failures > 0 ? failures : flags.seeds,
                                                 " of ", flags.seeds, " runs");
  Print(absl::StrCat(AvailabilityTable(worst), CaveatLines(caveats), "\n", report, drill.name,
                     failures > 0 ? " FAILED" : " passed", runs, "\n"));
  return failures == 0;
}

absl::StatusOr<bool> RunFiles(const DrillFlags& flags, std::vector<drill::TestCase>& cases) {
  std::vector<drill::Drill> drills;
  std::vector<std::string> errors;
  for (const std::string& file : flags.files) {
    if (absl::StatusOr<drill::Drill> drill = drill::ReadDrillFile(file); drill.ok()) {
      PrintWarnings(drill->warnings);
      drills.push_back(*std::move(drill));
    } else {
      cases.push_back({.drill = file,
                       .name = "reading",
                       .error = errors.emplace_back(drill.status().message())});
    }
  }
  if (!errors.empty()) return JoinErrors(errors);
  bool all_passed = true;
  for (size_t i = 0; i < drills.size(); ++i) {
    if (i > 0) Print("\n");
    const absl::StatusOr<bool> passed = RunSeeds(drills[i], flags.files[i], flags, cases);
    if (!passed.ok()) return passed.status();
    all_passed &= *passed;
  }
  return all_passed;
}

struct ReportFile {
  std::string name;
  std::string (*render)(const std::vector<drill::TestCase>&);
};

// A plain file gets an empty report at once, so that neither a bad path nor an old report is found
// only afterwards. A pipe can take only one report.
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
}  // namespace pinnace::cli

namespace pinnace::cli {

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
