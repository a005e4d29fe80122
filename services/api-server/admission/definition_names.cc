#include "services/api-server/admission/definition_names.h"

#include "libs/views/definitions.h"

namespace pinnace::api_server {
namespace {

template <typename T>
void SetMembership(std::set<T>& set, T member, bool is_present) {
  if (is_present) {
    set.insert(std::move(member));
  } else {
    set.erase(member);
  }
}

}  // namespace

void DefinitionNames::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) Set(*before, /*is_present=*/false);
  if (after) Set(*after, /*is_present=*/true);
}

void DefinitionNames::Set(const Object& definition, bool is_present) {
  const CustomResourceDefinition parsed = ParseWithoutSchemas(definition.bytes());
  const std::string& group = parsed.spec().group();
  const std::string& holder = parsed.metadata().name();
  const auto set_claim = [&](Space space, const std::string& name) {
    if (!name.empty()) SetMembership(claims_, {group, space, name, holder}, is_present);
  };
  const auto& accepted = parsed.status().accepted_names();
  set_claim(Space::kResource, accepted.plural());
  set_claim(Space::kResource, accepted.singular());
  for (const std::string& name : accepted.short_names()) set_claim(Space::kResource, name);
  set_claim(Space::kKind, accepted.kind());
  set_claim(Space::kKind, accepted.list_kind());
  if (!HasTrueCondition(parsed, "NamesAccepted")) {
    SetMembership(waiting_, {group, holder}, is_present);
  }
}

bool DefinitionNames::IsTaken(const std::string& group, Space space, absl::string_view name,
                              const std::string& asker) const {
  for (auto claim = claims_.lower_bound({group, space, std::string(name), ""});
       claim != claims_.end(); ++claim) {
    const auto& [its_group, its_space, its_name, holder] = *claim;
    if (its_group != group || its_space != space || its_name != name) break;
    if (holder != asker) return true;
  }
  return false;
}

std::vector<std::string> DefinitionNames::WaitingIn(const std::string& group) const {
  std::vector<std::string> definitions;
  for (auto wait = waiting_.lower_bound({group, ""});
       wait != waiting_.end() && wait->first == group; ++wait) {
    definitions.push_back(wait->second);
  }
  return definitions;
}

std::vector<std::string> DefinitionNames::AllWaiting() const {
  std::vector<std::string> definitions;
  definitions.reserve(waiting_.size());
  for (const auto& [group, definition] : waiting_) definitions.push_back(definition);
  return definitions;
}

}  // namespace pinnace::api_server
