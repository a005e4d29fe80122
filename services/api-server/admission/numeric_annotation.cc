#include "services/api-server/registry/apps.h"

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/views/daemon_sets.h"
#include "libs/views/deployments.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {
namespace {

std::optional<absl::string_view> AnnotationOf(const Message& object, const char* key) {
  const StringMap& annotations = MetadataOf(object).annotations();
  const auto found = annotations.find(key);
  if (found == annotations.end()) return std::nullopt;
  return found->second;
}

// Passes an annotation that the write leaves out, or leaves as it is.
absl::Status CheckIsNumber(const WriteContext& context, const Message& object, const char* key) {
  const std::optional<absl::string_view> text = AnnotationOf(object, key);
  int64_t number = 0;
  if (!text || absl::SimpleAtoi(*text, &number)) return absl::OkStatus();
  if (context.current && context.current->Annotation(key) == text) return absl::OkStatus();
  if (std::holds_alternative<Write::Patch>(context.write.action)) {
    FieldErrors errors;
    errors.Invalid(FieldPath("metadata.annotations").Key(key), *text, "must be a whole number");
    return InvalidError(context.kind, context.key.name, errors);
  }
  return BadRequestError(absl::StrCat("metadata.annotations[", key,
                                      "]: must be a whole number, not ", QuotedExcerpt(*text)));
}

class DeploymentAdmission final : public KindPolicy {
  absl::Status AdmitCreate(const WriteContext& context, Message& object) const override {
    if (AnnotationOf(object, kRollbackToAnnotation) == "") return absl::OkStatus();
    return CheckIsNumber(context, object, kRollbackToAnnotation);
  }

  absl::Status AdmitUpdate(const WriteContext& context, Message& object,
                           const Message& /*old*/) const override {
    return AdmitCreate(context, object);
  }

  void AdmitStatus(Message& object, const Message& old) const override {
    *MutableMetadataOf(object).mutable_labels() = MetadataOf(old).labels();
  }
};

class DaemonSetAdmission final : public KindPolicy {
  absl::Status AdmitCreate(const WriteContext& context, Message& object) const override {
    return CheckIsNumber(context, object, kTemplateGenerationAnnotation);
  }

  absl::Status AdmitUpdate(const WriteContext& context, Message& object,
                           const Message& /*old*/) const override {
    return AdmitCreate(context, object);
  }

  void AdmitStatus(Message& object, const Message& old) const override {
    (*MutableMetadataOf(object).mutable_annotations())[kTemplateGenerationAnnotation] =
        std::string(AnnotationOf(old, kTemplateGenerationAnnotation).value_or("1"));
  }
};

}  // namespace

const KindPolicy& DeploymentPolicy() {
  static const DeploymentAdmission kPolicy;
  return kPolicy;
}

const KindPolicy& DaemonSetPolicy() {
  static const DaemonSetAdmission kPolicy;
  return kPolicy;
}

}  // namespace pinnace::api_server
