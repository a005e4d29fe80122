#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/time/time.h>

#include "libs/faults/faults.h"
#include "pinnace/v1/node.pb.h"
#include "tools/drill/expectation.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/settings.h"

// A drill, as read and checked. docs/drills.md describes the file.
namespace pinnace::drill {

// Each struct from Wait to Always describes what one kind of step does.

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
  std::string version;  // As in a Write.
};
struct Delete {
  Subject subject;
  std::optional<int> count;  // How many of a selector's pods to delete. If unset, all are.
};
struct Crash {
  Subject subject;
  int count = 1;
  std::string container;  // Empty if the step names none.
};
struct Drain {
  std::string target;  // "node/node-1" or "zone/zone-a".
  std::vector<std::string> nodes;
  absl::Duration within;
};
struct Uncordon {
  std::string target;  // "node/node-1" or "zone/zone-a".
  std::vector<std::string> nodes;
};
// In InjectFaults and HealFaults, a zone's fault has become a fault for each of its nodes, and the
// api-server's fault comes first.
struct InjectFaults {
  std::string description;  // "stop zone/zone-a"
  std::vector<v1::Fault> faults;
};
struct HealFaults {
  std::string description;  // "heal all"
  std::vector<v1::Fault> faults;
};
struct Eventually {
  std::vector<Expectation> expectations;
  absl::Duration within;
};
struct Always {
  std::vector<Expectation> expectations;
  absl::Duration span;
};

using Action = std::variant<Wait, Apply, Restart, Scale, Delete, Crash, Drain, Uncordon,
                            InjectFaults, HealFaults, Eventually, Always>;

struct Step {
  std::string where;  // "drill.yaml:12"
  // The step begins no sooner than this time on the drill's clock, nor before the previous step has
  // ended.
  absl::Duration at;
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
  std::vector<inspect::NamedManifest> manifests;  // Applied before the clock starts.
  std::vector<Subject> may_stay_pending;
  absl::Duration set_up_within = absl::Minutes(2);
  std::vector<Expectation> always;  // What must hold throughout the drill.
  std::vector<Step> steps;
  std::vector<std::string> warnings;  // For the user, from reading the file.
};

}  // namespace pinnace::drill
