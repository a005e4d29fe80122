#include "libs/object/kind.h"

#include <tuple>
#include <typeinfo>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/custom_kinds.h"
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

bool KindOrder::operator()(const Kind* a, const Kind* b) const {
  if (a->custom() != b->custom()) return b->custom();
  if (!a->custom()) return a->number < b->number;
  return std::tie(a->group, a->plural, a->name, a->namespaced) <
         std::tie(b->group, b->plural, b->name, b->namespaced);
}

absl::string_view GroupOf(absl::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == absl::string_view::npos ? "" : api_version.substr(0, slash);
}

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
  if (const auto* custom = dynamic_cast<const v1::CustomObject*>(&message)) {
    return InternCustomKind({.name = custom->kind(),
                             .group = GroupOf(custom->api_version()),
                             .plural = custom->plural(),
                             .namespaced = !custom->metadata().namespace_().empty()});
  }
  Die(absl::StrCat(message.GetTypeName(), " is not a kind"));
}

}  // namespace pinnace
