#include "services/scheduler/config/plugin_args.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/checks/checks.h"
#include "libs/checks/node_affinity.h"
#include "libs/object/names.h"
#include "services/scheduler/config/plugin_sets.h"

namespace pinnace::scheduler {
namespace {

constexpr int kMaxShapeScore = 10;

// Leaves `resources` as they are if none are stated.
void ReadResources(const Repeated<config::ResourceWeight>& stated, int64_t max_weight,
                   const FieldPath& path, ScoredResources& resources, FieldErrors& errors) {
  if (!stated.empty()) resources.clear();
  for (int i = 0; i < stated.size(); ++i) {
    const int64_t weight = stated[i].weight() == 0 ? 1 : stated[i].weight();
    ValidateRange(weight, 1, max_weight, path.Index(i).Child("weight"), errors);
    resources.push_back({stated[i].name(), weight});
  }
}

void ReadShape(const Repeated<config::ShapePoint>& shape, const FieldPath& path, FitOptions& fit,
               FieldErrors& errors) {
  if (shape.empty()) errors.Required(path, "give at least one point");
  for (int i = 0; i < shape.size(); ++i) {
    const FieldPath point = path.Index(i);
    ValidateRange(shape[i].utilization(), 0, 100, point.Child("utilization"), errors);
    ValidateRange(shape[i].score(), 0, kMaxShapeScore, point.Child("score"), errors);
    if (i > 0 && shape[i].utilization() <= shape[i - 1].utilization()) {
      errors.Invalid(point.Child("utilization"), shape[i].utilization(),
                     "must be more than that of the point before");
    }
    fit.shape.push_back({shape[i].utilization(), int64_t{shape[i].score()} * 100 / kMaxShapeScore});
  }
}

void Read(const config::NodeResourcesFitArgs& args, const FieldPath& path, RuleOptions& options,
          FieldErrors& errors) {
  FitOptions& fit = options.fit;
  for (int i = 0; i < args.ignored_resources_size(); ++i) {
    const std::string& name = fit.ignored.emplace_back(args.ignored_resources(i));
    ValidateText(name, CheckLabelKey, path.Child("ignoredResources").Index(i), errors);
  }
  for (int i = 0; i < args.ignored_resource_groups_size(); ++i) {
    const std::string& group = fit.ignored_groups.emplace_back(args.ignored_resource_groups(i));
    const auto check = [](absl::string_view text) -> absl::string_view {
      return absl::StrContains(text, '/') ? "a group is what comes before the '/'"
                                          : CheckLabelKey(text);
    };
    ValidateText(group, check, path.Child("ignoredResourceGroups").Index(i), errors);
  }
  if (!args.has_scoring_strategy()) return;
  const config::ScoringStrategy& strategy = args.scoring_strategy();
  const FieldPath at = path.Child("scoringStrategy");
  ValidateRequiredChoice(strategy.type(),
                         {"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"},
                         at.Child("type"), errors);
  ReadResources(strategy.resources(), 100, at.Child("resources"), fit.resources, errors);
  const bool shaped = strategy.type() == "RequestedToCapacityRatio";
  if (shaped) fit.strategy = FitOptions::Strategy::kRequestedToCapacityRatio;
  if (strategy.type() == "MostAllocated") fit.strategy = FitOptions::Strategy::kMostAllocated;
  if (shaped || strategy.has_requested_to_capacity_ratio()) {
    ReadShape(strategy.requested_to_capacity_ratio().shape(),
              at.Child("requestedToCapacityRatio.shape"), fit, errors);
  }
}

void Read(const config::NodeResourcesBalancedAllocationArgs& args, const FieldPath& path,
          RuleOptions& options, FieldErrors& errors) {
  const FieldPath list = path.Child("resources");
  ReadResources(args.resources(), 1, list, options.balanced, errors);
  NameSet names;
  for (int i = 0; i < args.resources_size(); ++i) {
    ValidateUnique(args.resources(i).name(), names, list.Index(i).Child("name"), errors);
  }
}

void Read(const config::NodeAffinityArgs& args, const FieldPath& path, RuleOptions& options,
          FieldErrors& errors) {
  ValidateNodeAffinity(args.added_affinity(), path.Child("addedAffinity"), errors);
  options.added_affinity = args.added_affinity();
}

void Read(const config::InterPodAffinityArgs& args, const FieldPath& path, RuleOptions& options,
          FieldErrors& errors) {
  ValidateRange(args.hard_pod_affinity_weight(), 0, 100, path.Child("hardPodAffinityWeight"),
                errors);
  if (args.has_hard_pod_affinity_weight()) {
    options.pod_affinity.hard_weight = args.hard_pod_affinity_weight();
  }
  options.pod_affinity.only_if_preferring = args.ignore_preferred_terms_of_existing_pods();
}

void Read(const config::PodTopologySpreadArgs& args, const FieldPath& path, RuleOptions& options,
          FieldErrors& errors) {
  const FieldPath type = path.Child("defaultingType");
  if (args.defaulting_type() != "List") {
    if (!args.defaulting_type().empty()) {
      ValidateChoice(args.defaulting_type(), {"List", "System"}, type, errors);
    }
    if (!args.default_constraints().empty()) {
      errors.Required(type, "set it to List, to use defaultConstraints");
    }
    return;
  }
  options.default_spread = {};
  const FieldPath list = path.Child("defaultConstraints");
  absl::flat_hash_set<std::pair<std::string, std::string>> seen;
  for (int i = 0; i < args.default_constraints_size(); ++i) {
    const v1::TopologySpreadConstraint& constraint = args.default_constraints(i);
    const FieldPath item = list.Index(i);
    ValidateRange(constraint.max_skew(), 1, INT32_MAX, item.Child("maxSkew"), errors);
    ValidateRequiredText(constraint.topology_key(), CheckLabelKey, item.Child("topologyKey"),
                         errors);
    ValidateRequiredChoice(constraint.when_unsatisfiable(), {"DoNotSchedule", "ScheduleAnyway"},
                           item.Child("whenUnsatisfiable"), errors);
    if (constraint.has_label_selector()) {
      errors.Forbidden(item.Child("labelSelector"),
                       "it follows from each pod's Services and controller");
    }
    if (!seen.emplace(constraint.topology_key(), constraint.when_unsatisfiable()).second) {
      errors.Duplicate(item, constraint.topology_key());
    }
    options.default_spread.constraints.push_back(constraint);
  }
}

void Read(const config::DefaultPreemptionArgs& args, const FieldPath& path,
          RuleOptions& /*options*/, FieldErrors& errors) {
  ValidateRange(args.min_candidate_nodes_percentage(), 0, 100,
                path.Child("minCandidateNodesPercentage"), errors);
  ValidateNotNegative(args.min_candidate_nodes_absolute(), path.Child("minCandidateNodesAbsolute"),
                      errors);
}

// A plugin's arguments, and where they are in the file.
struct StatedArgs {
  const Json& json;
  const FieldPath& path;
};

// Parses and checks arguments of the type Args, and acts on them if there is a Read() for them.
template <typename Args>
void ReadAs(const StatedArgs& stated, RuleOptions& options, Findings& findings) {
  Args args;
  const bool parsed = findings.Parse(stated.json, stated.path.ToString(), args);
  if (!parsed) return;
  if constexpr (requires { Read(args, stated.path, options, findings.errors); }) {
    Read(args, stated.path, options, findings.errors);
  }
}

struct ArgsReader {
  absl::string_view plugin;
  void (*read)(const StatedArgs& stated, RuleOptions& options, Findings& findings);
};

// The plugins that take arguments.
constexpr ArgsReader kArgsReaders[] = {
    {"DefaultPreemption", ReadAs<config::DefaultPreemptionArgs>},
    {"DynamicResources", ReadAs<config::DynamicResourcesArgs>},
    {"InterPodAffinity", ReadAs<config::InterPodAffinityArgs>},
    {"NodeAffinity", ReadAs<config::NodeAffinityArgs>},
    {"NodeResourcesBalancedAllocation", ReadAs<config::NodeResourcesBalancedAllocationArgs>},
    {"NodeResourcesFit", ReadAs<config::NodeResourcesFitArgs>},
    {"PodTopologySpread", ReadAs<config::PodTopologySpreadArgs>},
    {"VolumeBinding", ReadAs<config::VolumeBindingArgs>},
};

void ReadArgsOf(const std::string& plugin, Json json, const FieldPath& path, RuleOptions& options,
                Findings& findings) {
  const std::string type = plugin + "Args";
  for (const auto& [field, expected] :
       {std::pair("kind", type), {"apiVersion", findings.api_version}}) {
    if (FindMember(json, field) == nullptr) continue;
    ValidateChoice(StringMember(json, field), {expected}, path.Child(field), findings.errors);
    json.get_object().erase(field);
  }
  for (const ArgsReader& reader : kArgsReaders) {
    if (reader.plugin != plugin) continue;
    reader.read({json, path}, options, findings);
    return;
  }
  if (json != Json(boost::json::object_kind)) {
    findings.errors.Forbidden(path, absl::StrCat(plugin, " takes no arguments"));
  }
}

}  // namespace

void ReadPluginArgs(const config::Profile& profile, const FieldPath& path, RuleOptions& options,
                    Findings& findings) {
  NameSet configured;
  for (int i = 0; i < profile.plugin_config_size(); ++i) {
    const config::PluginConfig& entry = profile.plugin_config(i);
    const FieldPath item = path.Index(i);
    if (!CheckPluginName(entry.name(), item.Child("name"), findings) ||
        !ValidateUnique(entry.name(), configured, item.Child("name"), findings.errors)) {
      continue;
    }
    Json json = ParseJson(entry.args().raw()).value_or(Json());
    if (!json.is_null()) {
      ReadArgsOf(entry.name(), std::move(json), item.Child("args"), options, findings);
    }
  }
}

}  // namespace pinnace::scheduler
