#include "services/api-server/store/change.h"

#include <absl/strings/str_cat.h>

#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {

ObjectPtr AtRevision(const Kind& kind, absl::string_view bytes, Revision revision) {
  constexpr int kPath[] = {1, v1::ObjectMeta::kResourceVersionFieldNumber};
  return Object::FromBytes(kind, wire::Set(bytes, kPath, absl::StrCat(revision)));
}

}  // namespace pinnace::api_server
