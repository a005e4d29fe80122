#include "services/api-server/registry/write_context.h"

#include <absl/strings/str_cat.h>

#include "libs/api/errors.h"
#include "libs/base/log.h"
#include "libs/base/text.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

absl::Status MismatchError(absl::string_view field, absl::string_view in_body,
                           absl::string_view in_request) {
  constexpr size_t kLongestName = 253;
  return BadRequestError(absl::StrCat(
      "the ", field, " of the object (", Truncate(in_body, kLongestName), ") does not match the ",
      field, " on the request (", Truncate(in_request, kLongestName), ")"));
}

}  // namespace

Message& WriteContext::NewMessage() const { return *kind.prototype().New(&arena); }

Message& WriteContext::ParseCurrent() const {
  Message& message = NewMessage();
  if (!message.ParseFromString(current->bytes())) {
    Die(absl::StrCat("the stored ", kind.name, " ", key.ToString(), " does not parse"));
  }
  return message;
}

absl::StatusOr<Message*> WriteContext::DecodeBody(absl::string_view bytes) const {
  Message& message = NewMessage();
  if (absl::Status status = DecodeNormalized(bytes, message); !status.ok()) return status;
  return &message;
}

absl::Status WriteContext::AdoptKey(v1::ObjectMeta& metadata) const {
  if (metadata.name().empty()) metadata.set_name(key.name);
  if (metadata.namespace_().empty() || !kind.namespaced) metadata.set_namespace_(key.ns);
  if (metadata.name() != key.name) return MismatchError("name", metadata.name(), key.name);
  if (metadata.namespace_() != key.ns) {
    return MismatchError("namespace", metadata.namespace_(), key.ns);
  }
  return absl::OkStatus();
}

}  // namespace pinnace
