#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "embedded/drill_files.h"
#include "tools/drill/markup_text.h"
#include "tools/drill/reports.h"

namespace pinnace::drill {
namespace {

// The failures beyond this many are shown with only their reason and replay command.
constexpr size_t kMaxFailuresInFull = 20;
constexpr size_t kMaxCharts = 20;

std::string HtmlText(absl::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(MarkupText(text));
}

// A line of the timeline: a time and two spaces, and then either a step or an indented change in
// the cluster.
struct TimelineEntry {
  explicit TimelineEntry(absl::string_view line) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(absl::StripLeadingAsciiWhitespace(line), absl::MaxSplits("  ", 1));
    time = parts.first;
    text = parts.second;
  }
  bool is_step() const { return !absl::StartsWith(text, " "); }

  absl::string_view time;
  absl::string_view text;
};

// Returns a chart of a workload's ready pods over a run of that `length`, with a dashed line at
// each step. The picture is 750 by 100 units. The plot spans x = 40 to 740, which leaves a margin
// before and after the run, and its baseline is at y = 80.
std::string Chart(const inspect::ObjectRef& workload,
                  const std::vector<Outcome::ReadyCount>& counts, absl::Duration length,
                  const std::vector<TimelineEntry>& entries) {
  constexpr double kRunStartX = 60;
  constexpr double kRunWidth = 660;
  constexpr double kBaselineY = 80;
  constexpr double kPlotHeight = 70;
  constexpr absl::Duration kResolution = absl::Milliseconds(1);
  int most = 1;
  for (const Outcome::ReadyCount& count : counts) most = std::max(most, count.ready);
  const auto x_of = [&](absl::Duration at) {
    return kRunStartX + kRunWidth * absl::FDivDuration(at, std::max(length, kResolution));
  };
  const auto y_of = [&](int ready) { return kBaselineY - kPlotHeight * ready / most; };

  const int ready_before_start = counts.front().at < kResolution ? counts.front().ready : 0;
  std::string path = absl::StrFormat("M40 80V%.1f", y_of(ready_before_start));
  for (const auto& [at, ready] : counts) {
    absl::StrAppendFormat(&path, "H%.1fV%.1f", x_of(at), y_of(ready));
  }
  std::string marks;
  for (const TimelineEntry& entry : entries) {
    if (absl::Duration at; entry.is_step() && absl::ParseDuration(entry.time, &at)) {
      absl::StrAppendFormat(&marks, R"(<path class="step" d="M%.1f 4V80"><title>%s</title></path>)",
                            x_of(at), HtmlText(entry.text));
    }
  }
  return absl::StrFormat(
      R"(<figure><figcaption>Ready pods of %s</figcaption><svg viewBox="0 0 750 100" role="img">)"
      R"(<path class="ready" d="%sH740V80Z"/>%s<text x="34" y="15">%d</text><text x="34" y="82">0</text>)"
      R"(<text x="720" y="96">%.3fs</text></svg></figure>)",
      HtmlText(workload.ToString()), path, marks, most, absl::ToDoubleSeconds(length));
}

// Returns the run's charts, its availability and its timeline.
std::string RunInFull(const TestCase& run, const Outcome& outcome) {
  std::string html;
  std::vector<TimelineEntry> entries;
  for (const absl::string_view line : absl::StrSplit(outcome.timeline, '\n', absl::SkipEmpty())) {
    entries.emplace_back(line);
  }
  size_t charts = 0;
  for (const auto& [workload, counts] : outcome.ready_counts) {
    ++charts;
    if (charts > kMaxCharts) continue;
    absl::StrAppend(&html, Chart(workload, counts, outcome.length, entries), "\n");
  }
  if (charts > kMaxCharts) {
    absl::StrAppend(&html, "<p>", charts - kMaxCharts, " more workloads have no chart.\n");
  }
  if (!run.availability.empty()) {
    absl::StrAppend(&html, "<pre>", HtmlText(run.availability), "</pre>\n");
  }
  html += "<table>\n";
  for (const TimelineEntry& entry : entries) {
    absl::StrAppend(&html, entry.is_step() ? "<tr class=\"step\">" : "<tr>", "<td>",
                    HtmlText(entry.time), "<td>", HtmlText(entry.text), "\n");
  }
  return html + "</table>\n";
}

}  // namespace

std::string HtmlReport(const std::vector<TestCase>& cases) {
  std::string html =
      absl::StrCat(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Pinnace drill</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>)",
                   std::string(EmbeddedDrillFile("tools/drill/report.css")), "</style>\n");
  const auto passed = [](const TestCase& run) {
    return run.failure() == nullptr && run.error.empty();
  };
  absl::StrAppend(&html, "<h1>", absl::c_count_if(cases, passed), " of ", cases.size(),
                  " passed</h1>\n");
  size_t failures = 0;
  for (const TestCase& run : cases) {
    if (passed(run) && !run.outcome) continue;
    absl::StrAppend(&html, "<h2>", HtmlText(run.drill), " <small>", HtmlText(run.name), "</small> ",
                    passed(run) ? "<b class=\"passed\">passed" : "<b class=\"failed\">failed",
                    "</b></h2>\n");
    if (!run.error.empty()) {
      absl::StrAppend(&html, "<pre class=\"failed\">", HtmlText(run.error), "</pre>\n");
    }
    if (const Outcome::Failure* failure = run.failure()) {
      absl::StrAppend(&html, "<pre class=\"failed\">", HtmlText(failure->headline), "\n",
                      HtmlText(failure->details), "</pre>\n");
      ++failures;
      if (failures > kMaxFailuresInFull) continue;
    }
    if (run.outcome) html += RunInFull(run, *run.outcome);
  }
  return html;
}

}  // namespace pinnace::drill
