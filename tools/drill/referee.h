#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/drill/availability.h"
#include "tools/drill/expectation.h"
#include "tools/drill/remarks.h"
#include "tools/drill/stages/stage.h"

namespace pinnace::drill {

struct Outcome {
  struct Failure {
    std::string headline;  // One line, which starts with the place in the file.
    std::string details;
  };

  std::string timeline;
  std::map<inspect::Ref, Availability> workloads;
  // How many of each one's pods were ready, from each of these times on.
  using Curves = std::map<inspect::Ref, std::vector<std::pair<absl::Duration, int>>>;
  Curves curves;
  Remarks remarks;
  std::optional<Failure> failure;
  absl::Duration length;  // By the stage's clock.
};

// Watches a stage: writes the timeline, keeps each workload's score, and checks after every single
// change what must always hold. The first failure ends all three.
class Referee {
 public:
  using Printer = std::function<void(const std::string& line)>;

  // `print` gets each line of the timeline as it is written.
  Referee(Stage& stage, Printer print);

  // Nothing is noted or checked before this.
  void StartClock();
  absl::Time Now() const { return stage_.Now(); }
  absl::Duration elapsed() const { return Now() - start_; }
  const Evidence& evidence() const { return evidence_; }
  bool has_failed() const { return outcome_.failure.has_value(); }

  // Lets time pass until `done`, which a failure stands in for. False if `limit` passed first. It
  // is an error if something that must always hold cannot be judged.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool()> done, absl::Duration limit);
  absl::Status Pass(absl::Duration span);

  void Note(absl::string_view what);
  // Prints a line before the clock has started.
  void Announce(absl::string_view what);
  // Each is called just before the stage begins or ends the fault.
  void OnFault(const v1::Fault& fault);
  void OnHeal(const v1::Fault& fault);

  // Each is checked from now until it is released, last first. They must last as long. The
  // first that are held are those of the whole drill.
  void Hold(const std::vector<Expectation>& expectations);
  void Release() { held_.pop_back(); }
  // Catches up on what changed while the stage was not coherent.
  void Check();

  // `claim` stands before the expectation's own words: "expected that within 5s".
  void Fail(const Expectation& expectation, absl::string_view claim, absl::string_view why_not);
  void Fail(Outcome::Failure failure);

  // Why the workload was not as it wants to be in `scene`, or "" if it was, or is null or a pod.
  std::string Explain(const ObjectPtr& workload, const inspect::Dump& scene);

  // Adds the remarks, and to a failure what the scheduler has to say.
  absl::StatusOr<Outcome> Finish();

 private:
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);
  void CheckHeld();
  void Score(const inspect::Ref& workload);
  bool is_running() const { return started_ && !has_failed() && undecided_.ok(); }

  Stage& stage_;
  const Printer print_;
  Evidence evidence_;
  const inspect::Census& census_ = evidence_.census();
  bool started_ = false;
  absl::Time start_;
  std::vector<const std::vector<Expectation>*> held_;
  bool unchecked_ = false;  // Whether something has changed since what is held was checked.
  bool unasked_ = false;    // The same, since the wait at hand was asked whether it is over.
  Outcome outcome_;
  absl::Status undecided_;  // Why the drill has no verdict.
  // The workload that failed, and the cluster at that moment.
  ObjectPtr culprit_;
  inspect::Dump scene_;
};

}  // namespace pinnace::drill
