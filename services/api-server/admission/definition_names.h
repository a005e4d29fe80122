#pragma once

#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace::api_server {

// The names that each CustomResourceDefinition has had accepted, and the definitions that wait for
// a name that another one holds.
class DefinitionNames {
 public:
  // In one API group, plurals, singulars and short names must all differ, and so must kinds and
  // list kinds.
  enum class Space { kResource, kKind };

  // Updates the index for a change to a definition. `before` or `after` may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // Whether a definition other than `asker` holds the name.
  bool IsTaken(const std::string& group, Space space, absl::string_view name,
               const std::string& asker) const;

  // Each returns names of definitions that have not had all of their names accepted.
  std::vector<std::string> WaitingIn(const std::string& group) const;
  std::vector<std::string> AllWaiting() const;

 private:
  // The group, the space, the name, and the definition that holds it.
  using Claim = std::tuple<std::string, Space, std::string, std::string>;
  // The group, and the definition that waits.
  using Wait = std::pair<std::string, std::string>;

  void Set(const Object& definition, bool is_present);

  std::set<Claim> claims_;
  std::set<Wait> waiting_;
};

}  // namespace pinnace::api_server
