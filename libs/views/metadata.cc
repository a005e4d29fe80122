#include "libs/views/metadata.h"

#include <absl/strings/str_cat.h>

#include "libs/object/wire.h"

namespace pinnace {

int64_t DeletionGraceSecondsOf(const Object& object) {
  constexpr int kField = v1::ObjectMeta::kDeletionGracePeriodSecondsFieldNumber;
  return static_cast<int64_t>(wire::Find(object.metadata_bytes(), {kField}).varint);
}

std::string WithMetadata(const Object& object, const v1::ObjectMeta& metadata) {
  return wire::Set(object.bytes(), {kMetadataField}, Encode(metadata));
}

std::string WithResourceVersion(absl::string_view bytes, Revision revision) {
  return wire::Set(bytes, {kMetadataField, v1::ObjectMeta::kResourceVersionFieldNumber},
                   absl::StrCat(revision));
}

}  // namespace pinnace
