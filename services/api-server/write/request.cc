#include "services/api-server/registry/write_context.h"

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/advice/advice.h"
#include "services/api-server/registry/write_index.h"

namespace pinnace::api_server {
namespace {

absl::Status MismatchError(absl::string_view field, absl::string_view in_body,
                           absl::string_view in_request) {
  constexpr size_t kLongestName = 253;
  return BadRequestError(absl::StrCat(
      "the ", field, " of the object (", Truncate(in_body, kLongestName), ") does not match the ",
      field, " on the request (", Truncate(in_request, kLongestName), ")"));
}

// What a pod's spec will not do is said once, when it is created, as it cannot be changed after.
bool SpecIsSettled(const WriteContext& context) {
  return context.current && &context.kind == &kinds::kPod;
}

// Kubernetes warns of a workload again only when an update changes what its pods would be made
// from, and never warns of a pod again.
bool KindHasWarned(const WriteContext& context, const Message& object) {
  if (!context.current) return false;
  if (&context.kind == &kinds::kDaemonSet) {
    return TemplateOf(*Object::From(object)) == TemplateOf(*context.current);
  }
  const bool is_workload = TemplateFieldOf(context.kind) != 0;
  return SpecIsSettled(context) ||
         (is_workload && MetadataOf(object).generation() == context.current->generation());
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

std::vector<std::string> WriteContext::IgnoredFieldsOf(const Message& object) const {
  if (warnings == nullptr || SpecIsSettled(*this)) return {};
  return WarnOfIgnoredFields(object);
}

void WriteContext::Warn(const Message& object,
                        const std::vector<std::string>& ignored_fields) const {
  if (warnings == nullptr) return;
  WarnOfOwnership(object, index.advice, *warnings);
  if (!SpecIsSettled(*this)) WarnOfPlacement(object, index.advice, *warnings);
  warnings->insert(warnings->end(), ignored_fields.begin(), ignored_fields.end());
  if (!KindHasWarned(*this, object)) {
    // Of a ReplicationController, Kubernetes looks at the template that the update replaces.
    const bool of_stored = current && &kind == &kinds::kReplicationController;
    BuiltInRulesOf(kind).Warn(of_stored ? ParseCurrent() : object, *warnings);
  }
  if (warnings->size() > kMaxWarnings) warnings->resize(kMaxWarnings);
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

}  // namespace pinnace::api_server
