#include "libs/kinds/custom/conversion.h"

#include <string>
#include <utility>

#include "libs/object/encode.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {

bool IsFresh(const CustomKind& custom, const Object& stored) {
  // A deletion gives an object a new revision, but leaves its content as it is.
  return stored.revision() > custom.definition->revision() && !stored.terminating();
}

ObjectPtr Refresh(const CustomKind& custom, ObjectPtr stored) {
  const KindVersion* version = custom.FindVersionOf(*stored);
  if (version == nullptr) return stored;
  auto message = stored->As<v1::CustomObject>();
  version->rules.PruneStored(message);
  version->rules.SetDefaults(message);
  std::string bytes = Encode(message);
  if (bytes == stored->bytes()) return stored;
  return Object::FromBytes(custom.kind, std::move(bytes));
}

ObjectPtr Relabel(const KindVersion& wanted, ObjectPtr object) {
  if (IsInVersion(wanted, *object)) return object;
  auto message = object->As<v1::CustomObject>();
  message.set_api_version(wanted.ApiVersion());
  wanted.rules.PruneStored(message);
  return Object::FromBytes(wanted.kind, Encode(message));
}

}  // namespace pinnace
