#include "services/api-server/store/change.h"

#include "libs/views/metadata.h"

namespace pinnace::api_server {

ObjectPtr AtRevision(const Kind& kind, absl::string_view bytes, Revision revision) {
  return Object::FromBytes(kind, WithResourceVersion(bytes, revision));
}

}  // namespace pinnace::api_server
