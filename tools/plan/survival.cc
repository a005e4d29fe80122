#include "tools/plan/survival.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <deque>
#include <thread>

#include "libs/object/well_known.h"
#include "tools/plan/report.h"

namespace pinnace::plan {
namespace {

namespace json = boost::json;

// A function at work in a child process.
class Fork {
 public:
  explicit Fork(absl::FunctionRef<Json()> work) {
    int ends[2] = {-1, -1};
    if (pipe(ends) == 0) pid_ = fork();
    if (pid_ == 0) {
      const std::string text = WriteJson(work());
      std::FILE* out = fdopen(ends[1], "w");
      _exit(out != nullptr && std::fputs(text.c_str(), out) >= 0 && std::fclose(out) == 0 ? 0 : 1);
    }
    close(ends[1]);
    output_ = ends[0];
  }

  // Call it exactly once.
  absl::StatusOr<Json> Join() const {
    std::string text;
    std::array<char, 1 << 16> block{};
    for (ssize_t size = 0;
         (size = TEMP_FAILURE_RETRY(read(output_, block.data(), block.size()))) > 0;) {
      text.append(block.data(), size);
    }
    close(output_);
    if (pid_ > 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
    absl::StatusOr<Json> result = ParseJson(text);
    return result.ok() ? std::move(result)
                       : absl::InternalError("a trial could not be run; is memory short?");
  }

 private:
  pid_t pid_ = -1;
  int output_ = -1;
};

// The nodes of each target.
std::map<std::string, std::vector<std::string>> SingleLosses(const inspect::WorkloadIndex& index,
                                                             bool of_zones) {
  std::map<std::string, std::vector<std::string>> losses;
  for (const auto& [key, node] : index.objects().Of(kinds::kNode)) {
    const std::optional<absl::string_view> zone = node->labels().Find(kZoneLabel);
    if (of_zones && !zone) continue;
    losses[of_zones ? absl::StrCat("zone/", *zone) : NodeTarget(key.name)].push_back(key.name);
  }
  return losses;
}

}  // namespace

absl::StatusOr<json::object> TrySingleLosses(ClusterCopy& copy, bool of_zones) {
  const auto losses = SingleLosses(copy.index(), of_zones);
  if (losses.empty()) {
    return absl::FailedPreconditionError(
        of_zones ? absl::StrCat("no node has the label ", kZoneLabel) : "there is no node");
  }
  json::array trials;
  absl::Status status;
  std::deque<Fork> running;
  const auto join_one = [&] {
    absl::StatusOr<Json> trial = running.front().Join();
    running.pop_front();
    status.Update(trial.status());
    if (trial.ok()) trials.push_back(*std::move(trial));
  };
  for (const auto& [target, nodes] : losses) {
    if (running.size() > std::thread::hardware_concurrency()) join_one();
    running.emplace_back([&, &target = target, &nodes = nodes]() -> Json {
      const Forecast forecast = ForecastChange(copy, {.lose = nodes}).value();
      return {{"lost", target},
              {"harmed", HarmsToJson(forecast.harmed)},
              {"doubts", DoubtsToJson(forecast.doubts)}};
    });
  }
  while (!running.empty()) join_one();
  if (!status.ok()) return status;
  const bool ok = absl::c_all_of(trials, [](const Json& trial) {
    return trial.at("harmed").as_array().empty() && trial.at("doubts").as_array().empty();
  });
  return json::object{{"ok", ok}, {"losses", std::move(trials)}};
}

}  // namespace pinnace::plan
