#include "libs/object/kind.h"

#include <typeinfo>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/kind_set.h"
#include "pinnace/v1/objects.h"

namespace pinnace {
namespace {

template <typename M>
const Message& Prototype() {
  return M::default_instance();
}

}  // namespace

namespace kinds {
#define PINNACE_KIND(number, Name, package, group, version, plural, namespaced) \
  constinit const Kind k##Name{                                                 \
      number, #Name, group, version, plural, namespaced, Prototype<package::Name>};
#include "libs/object/built_in_kinds.inc"
#undef PINNACE_KIND
}  // namespace kinds

std::string GroupVersion(absl::string_view group, absl::string_view version) {
  if (group.empty()) return std::string(version);
  return absl::StrCat(group, "/", version);
}

std::string Kind::ApiVersion() const { return GroupVersion(group, version); }

std::string Kind::Singular() const { return absl::AsciiStrToLower(name); }

std::string Kind::QualifiedPlural() const {
  if (group.empty()) return std::string(plural);
  return absl::StrCat(plural, ".", group);
}

std::unique_ptr<Message> Kind::NewMessage() const {
  return std::unique_ptr<Message>(prototype().New());
}

const Kind& KindOf(const Message& message) {
  for (const Kind* kind : BuiltInKinds()) {
    const Message& prototype = kind->prototype();
    if (typeid(prototype) == typeid(message)) return *kind;
  }
  Die(absl::StrCat(message.GetTypeName(), " is not a kind"));
}

}  // namespace pinnace
