#include "services/scheduler/config/plugin_sets.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "services/scheduler/plugins.h"

namespace pinnace::scheduler {
namespace {

// With weights up to this, no total score overflows.
constexpr int kMaxWeight = 1'000'000;

struct PointField {
  ExtensionPoint point;
  const char* name;
  const config::PluginSet& (config::Plugins::*set)() const;
};

constexpr PointField kPointFields[] = {
    {kPreEnqueue, "preEnqueue", &config::Plugins::pre_enqueue},
    {kQueueSort, "queueSort", &config::Plugins::queue_sort},
    {kPreFilter, "preFilter", &config::Plugins::pre_filter},
    {kFilter, "filter", &config::Plugins::filter},
    {kPostFilter, "postFilter", &config::Plugins::post_filter},
    {kPreScore, "preScore", &config::Plugins::pre_score},
    {kScore, "score", &config::Plugins::score},
    {kReserve, "reserve", &config::Plugins::reserve},
    {kPermit, "permit", &config::Plugins::permit},
    {kPreBind, "preBind", &config::Plugins::pre_bind},
    {kBind, "bind", &config::Plugins::bind},
    {kPostBind, "postBind", &config::Plugins::post_bind},
};

struct Enabled {
  const Plugin* plugin;
  int weight;
};
using EnabledList = std::vector<Enabled>;

template <typename List>
auto* FindIn(List& list, absl::string_view name) {
  const auto found =
      absl::c_find_if(list, [&](const Enabled& each) { return each.plugin->name == name; });
  return found == list.end() ? nullptr : &*found;
}

bool Disables(const config::PluginSet& set, const Plugin& plugin) {
  return absl::c_any_of(set.disabled(), [&](const config::Plugin& each) {
    return each.name() == "*" || each.name() == plugin.name;
  });
}

// Checks a plugin set, and returns the plugins that it enables. Each must extend one of `points`.
EnabledList EnabledBy(const config::PluginSet& set, unsigned points, const FieldPath& path,
                      Findings& findings) {
  for (int i = 0; i < set.disabled_size(); ++i) {
    const std::string& name = set.disabled(i).name();
    // v1beta3 files often turn off what older versions had on.
    if (name == "*" || (name == "SelectorSpread" && findings.api_version == kConfigV1Beta3)) {
      continue;
    }
    CheckPluginName(name, path.Child("disabled").Index(i).Child("name"), findings);
  }
  EnabledList enabled;
  const FieldPath list = path.Child("enabled");
  for (int i = 0; i < set.enabled_size(); ++i) {
    const config::Plugin& stated = set.enabled(i);
    const FieldPath item = list.Index(i);
    ValidateRange(stated.weight(), 0, kMaxWeight, item.Child("weight"), findings.errors);
    if (!CheckPluginName(stated.name(), item.Child("name"), findings)) continue;
    const Plugin* plugin = FindPlugin(stated.name());
    if ((plugin->points & points) == 0) {
      findings.errors.Invalid(item.Child("name"), stated.name(),
                              "this plugin has no such step; enable it under multiPoint");
    } else if (FindIn(enabled, plugin->name) != nullptr) {
      findings.errors.Duplicate(item.Child("name"), stated.name());
    } else {
      enabled.push_back({plugin, std::max(stated.weight(), 1)});
    }
  }
  return enabled;
}

// Returns the default plugins, as the multiPoint set changes them.
EnabledList MultiPoint(const config::PluginSet& set, const FieldPath& path, Findings& findings) {
  EnabledList list;
  for (const Plugin& plugin : AllPlugins()) {
    if (!Disables(set, plugin)) list.push_back({&plugin, plugin.weight});
  }
  for (const Enabled& stated : EnabledBy(set, ~0U, path, findings)) {
    Enabled* usual = FindIn(list, stated.plugin->name);
    if (usual != nullptr) {
      *usual = stated;
    } else {
      list.push_back(stated);
    }
  }
  return list;
}

// Returns the plugins that run at one extension point, in order. `own` holds the plugins that are
// enabled directly at that point.
EnabledList AtPoint(ExtensionPoint point, const config::PluginSet& set, EnabledList own,
                    const EnabledList& multi_point) {
  EnabledList shared = multi_point;
  std::erase_if(shared, [&](const Enabled& each) {
    return !each.plugin->Extends(point) || Disables(set, *each.plugin);
  });
  const auto additions = absl::c_stable_partition(
      own, [&](const Enabled& each) { return FindIn(shared, each.plugin->name) != nullptr; });
  std::erase_if(shared,
                [&](const Enabled& each) { return FindIn(own, each.plugin->name) != nullptr; });
  own.insert(additions, shared.begin(), shared.end());
  return own;
}

// Records an error for each plugin in `running` that needs the earlier step `before` and is not
// among those `prepared` there.
void CheckPrepared(const EnabledList& running, ExtensionPoint before, const EnabledList& prepared,
                   const FieldPath& path, FieldErrors& errors) {
  for (const auto& [plugin, weight] : running) {
    if ((plugin->needs & before) == 0 || FindIn(prepared, plugin->name) != nullptr) continue;
    errors.Required(
        path,
        absl::StrCat(plugin->name,
                     " fails in Kubernetes without this step; enable it here, or disable it at ",
                     before == kPreFilter ? "filter" : "score", " too"));
  }
}

}  // namespace

bool CheckPluginName(const std::string& name, const FieldPath& path, Findings& findings) {
  if (FindPlugin(name) != nullptr) return true;
  if (findings.api_version == kConfigV1Beta3 &&
      IsOneOf(name, {"EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits"})) {
    return false;
  }
  std::vector<absl::string_view> known;
  for (const Plugin& plugin : AllPlugins()) known.push_back(plugin.name);
  const std::optional<absl::string_view> meant =
      name == "SelectorSpread" ? "PodTopologySpread" : ClosestMatch(name, known);
  if (meant) {
    findings.errors.Invalid(
        path, name, absl::StrCat("there is no such plugin; did you mean \"", *meant, "\"?"));
  } else {
    findings.errors.NotSupported(path, name, known);
  }
  return false;
}

void ReadPluginSets(const config::Plugins& plugins, const FieldPath& path, ProfileConfig& profile,
                    Findings& findings) {
  const EnabledList multi_point =
      MultiPoint(plugins.multi_point(), path.Child("multiPoint"), findings);
  std::map<ExtensionPoint, EnabledList> at;
  for (const auto& [point, name, field] : kPointFields) {
    const config::PluginSet& set = (plugins.*field)();
    at[point] = AtPoint(point, set, EnabledBy(set, point, path.Child(name), findings), multi_point);
  }
  FieldErrors& errors = findings.errors;
  if (at[kQueueSort].empty()) errors.Required(path.Child("queueSort"), "enable PrioritySort");
  if (at[kBind].empty()) errors.Required(path.Child("bind"), "enable DefaultBinder");
  CheckPrepared(at[kFilter], kPreFilter, at[kPreFilter], path.Child("preFilter"), errors);
  CheckPrepared(at[kScore], kPreScore, at[kPreScore], path.Child("preScore"), errors);

  for (auto& [point, list] : at) {
    for (const auto& [plugin, weight] : list) {
      if (plugin->make == nullptr) continue;
      if (point == kPreFilter) profile.pre_filters.emplace_back(plugin->name);
      if (point == kFilter) profile.filters.emplace_back(plugin->name);
      if (point == kScore) profile.scorers.push_back({std::string(plugin->name), weight});
    }
  }
  profile.preempts = FindIn(at[kPostFilter], "DefaultPreemption") != nullptr;
}

}  // namespace pinnace::scheduler
