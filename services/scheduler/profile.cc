#include "services/scheduler/profile.h"

#include <utility>

#include <absl/algorithm/container.h>

#include "services/scheduler/plugins.h"

namespace pinnace::scheduler {

ProfileConfig ProfileConfig::Default() {
  ProfileConfig config;
  for (const Plugin& plugin : AllPlugins()) {
    if (plugin.make == nullptr) continue;
    if (plugin.Extends(kPreFilter)) config.pre_filters.emplace_back(plugin.name);
    if (plugin.Extends(kFilter)) config.filters.emplace_back(plugin.name);
    if (plugin.Extends(kScore)) config.scorers.push_back({std::string(plugin.name), plugin.weight});
  }
  return config;
}

Profile MakeProfile(const ClusterIndex& index, ProfileConfig config) {
  Profile profile{.config = std::move(config)};
  const auto rule_named = [&](const std::string& name) {
    for (const std::unique_ptr<Rule>& rule : profile.rules) {
      if (rule->name() == name) return rule.get();
    }
    profile.rules.push_back(FindPlugin(name)->make(index, profile.config.options));
    return profile.rules.back().get();
  };
  for (const std::string& name : profile.config.pre_filters) {
    // The PreFilter of every other plugin rejects nothing, and only prepares its Filter.
    if (name == "NodeAffinity") profile.pre_filters.push_back(rule_named(name));
  }
  for (const std::string& name : profile.config.filters) {
    profile.filters.push_back(rule_named(name));
  }
  for (const auto& [name, weight] : profile.config.scorers) {
    profile.scorers.push_back({rule_named(name), weight});
  }
  return profile;
}

const Profile* FindProfile(const std::vector<Profile>& profiles, absl::string_view scheduler_name) {
  const auto found = absl::c_find_if(
      profiles, [&](const Profile& each) { return each.config.scheduler_name == scheduler_name; });
  return found == profiles.end() ? nullptr : &*found;
}

}  // namespace pinnace::scheduler
