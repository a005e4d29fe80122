#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libs/faults/faults.h"
#include "tools/drill/expectation.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/settings.h"

// A drill, as read and checked. docs/drills.md describes the file.
namespace pinnace::drill {

struct Wait {
  absl::Duration span;
};
struct Apply {
  std::string path;
  std::vector<inspect::NamedManifest> manifests;
};
struct Restart {
  inspect::ObjectRef workload;
};
struct Scale {
  inspect::ObjectRef workload;
  int replicas = 0;
};
struct Delete {
  Subject subject;
  std::optional<int> count;
};
struct Crash {
  Subject subject;
  int count = 1;
  std::string container;
};
struct Drain {
  std::string target;
  std::vector<std::string> nodes;
  absl::Duration within;
};
struct Uncordon {
  std::string target;
  std::vector<std::string> nodes;
};
// Begins or ends faults. None is of a zone, and the api-server's comes first.
struct Disturb {
  std::string words;  // "stop zone/zone-a"
  std::vector<v1::Fault> faults;
  bool heal = false;
};
struct Eventually {
  std::vector<Expectation> expectations;
  absl::Duration within;
};
struct Always {
  std::vector<Expectation> expectations;
  absl::Duration span;
};

using Action = std::variant<Wait, Apply, Restart, Scale, Delete, Crash, Drain, Uncordon, Disturb,
                            Eventually, Always>;

struct Step {
  std::string where;  // "drill.yaml:12"
  absl::Duration at;  // It begins no sooner than this, nor before the step above has ended.
  Action action;
};

inline bool ChangesCluster(const Step& step) {
  return !std::holds_alternative<Wait>(step.action) &&
         !std::holds_alternative<Eventually>(step.action) &&
         !std::holds_alternative<Always>(step.action);
}

// The cluster that a drill begins with.
struct ClusterSpec {
  std::vector<v1::Node> nodes;
  local::Timings timings;
};

struct Drill {
  std::string name;
  std::string where;  // "drill.yaml:1"
  ClusterSpec cluster_spec;
  std::vector<inspect::NamedManifest> manifests;
  std::vector<Subject> may_stay_pending;
  absl::Duration set_up_within = absl::Minutes(2);
  std::vector<Expectation> always;
  std::vector<Step> steps;
  std::vector<std::string> warnings;
};

}  // namespace pinnace::drill
