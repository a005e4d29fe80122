#include "libs/kinds/custom/custom_rules.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/codec/custom_object_json.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/custom/custom_scale.h"
#include "libs/object/errors.h"
#include "libs/object/names.h"
#include "libs/structural/defaults.h"
#include "libs/structural/merge_schema.h"
#include "libs/structural/prune.h"
#include "libs/structural/read.h"
#include "libs/structural/validate.h"
#include "libs/views/definitions.h"

namespace pinnace {
namespace {

v1::CustomObject& AsCustom(Message& object) { return static_cast<v1::CustomObject&>(object); }

const v1::CustomObject& AsCustom(const Message& object) {
  return static_cast<const v1::CustomObject&>(object);
}

}  // namespace

CustomRules::CustomRules(const Kind& kind, const Object& definition,
                         const apiextensions::v1::CustomResourceDefinitionVersion& version)
    : kind_(kind),
      api_version_(GroupVersion(kind.group, version.name())),
      schema_bytes_(SchemaBytesOf(definition, version.name())),
      has_status_subresource_(version.subresources().has_status()),
      scale_paths_(ScalePathsOf(version)),
      columns_(version) {}

const std::shared_ptr<const StructuralSchema>& CustomRules::structural() const {
  std::call_once(structural_once_, [this] {
    structural_ =
        ReadStructuralSchema(Object::Parsed<apiextensions::v1::JSONSchemaProps>(schema_bytes_));
  });
  return structural_;
}

const Schema& CustomRules::merge_schema() const {
  std::call_once(merge_schema_once_, [this] {
    merge_schema_ = MergeSchemaOf(*structural(), std::string(kind_.name), api_version_);
  });
  return *merge_schema_;
}

const RuleSet& CustomRules::rule_set() const {
  std::call_once(rule_set_once_, [this] { rule_set_ = RuleSet::Compile(structural()); });
  return *rule_set_;
}

absl::Status CustomRules::CheckAndSetType(v1::CustomObject& object) const {
  if (!object.api_version().empty() && object.api_version() != api_version_) {
    return BadRequestError(
        absl::StrCat("the API version in the data (", QuotedExcerpt(object.api_version()),
                     ") does not match the expected API version (", api_version_, ")"));
  }
  if (!object.kind().empty() && object.kind() != kind_.name) {
    FieldErrors errors;
    errors.Invalid(FieldPath("kind"), object.kind(), absl::StrCat("must be ", kind_.name));
    return InvalidError(kind_, object.metadata().name(), errors);
  }
  object.set_api_version(api_version_);
  object.set_kind(std::string(kind_.name));
  object.set_plural(std::string(kind_.plural));
  return absl::OkStatus();
}

absl::Status CustomRules::PruneWritten(v1::CustomObject& custom, PruneContent prune) const {
  if (absl::Status status = CheckAndSetType(custom); !status.ok()) return status;
  absl::StatusOr<Json> content = ContentOf(custom);
  if (!content.ok()) return content.status();

  FieldErrors malformed;
  prune(*content, malformed);
  if (!malformed.empty()) {
    const FieldError& first = malformed.list().front();
    return BadRequestError(absl::StrCat("cannot be handled as a ", kind_.name, ": ", first.field,
                                        ": ", first.message));
  }
  // The text is written again even if nothing was pruned, so that it is canonical.
  SetContent(*content, custom);
  return absl::OkStatus();
}

absl::Status CustomRules::Prune(Message& object, std::vector<std::string>& unknown) const {
  return PruneWritten(AsCustom(object), [&](Json& content, FieldErrors& malformed) {
    pinnace::Prune(content, *structural(), &unknown, &malformed);
  });
}

absl::Status CustomRules::PruneApplied(Message& object) const {
  return PruneWritten(AsCustom(object), [&](Json& content, FieldErrors& malformed) {
    PruneKeepingNulls(content, *structural(), /*is_root=*/true, FieldPath(""), malformed);
  });
}

void CustomRules::PruneStored(Message& object) const {
  Json content = ContentOrDie(AsCustom(object));
  pinnace::Prune(content, *structural());
  SetContent(content, AsCustom(object), kCanonicalJson);
}

void CustomRules::SetDefaults(Message& object) const {
  Json content = ContentOrDie(AsCustom(object));
  if (ApplyDefaults(content, *structural())) SetContent(content, AsCustom(object));
}

void CustomRules::PrepareForCreate(Message& object) const {
  v1::CustomObject& custom = AsCustom(object);
  if (has_status_subresource_) custom.clear_status();
  custom.mutable_metadata()->set_generation(1);
}

void CustomRules::PrepareForStatusUpdate(Message& object, const Message& old) const {
  v1::ObjectMeta& metadata = *AsCustom(object).mutable_metadata();
  auto managed_fields = std::move(*metadata.mutable_managed_fields());
  metadata = AsCustom(old).metadata();
  *metadata.mutable_managed_fields() = std::move(managed_fields);
}

bool CustomRules::SpecChanged(const Message& object, const Message& old) const {
  // With the subresource, an update of the object itself leaves the status as it was.
  return AsCustom(object).content() != AsCustom(old).content() ||
         AsCustom(object).status() != AsCustom(old).status();
}

void CustomRules::Validate(const Message& object, FieldErrors& errors) const {
  const v1::ObjectMeta& metadata = AsCustom(object).metadata();
  ValidateMetadata(metadata, kind_.namespaced ? Scope::kNamespace : Scope::kCluster,
                   CheckDnsSubdomain, errors, FinalizerDomain::kOptional);
  if (IsBeingCreated(metadata)) {
    ValidateContent(ContentOrDie(AsCustom(object)), /*old=*/nullptr, errors);
  }
}

void CustomRules::ValidateUpdate(const Message& object, const Message& old,
                                 FieldErrors& errors) const {
  ValidateMetadataUpdate(AsCustom(object).metadata(), AsCustom(old).metadata(), errors);
  const Json old_content = ContentOrDie(AsCustom(old));
  ValidateContent(ContentOrDie(AsCustom(object)), &old_content, errors);
}

void CustomRules::ValidateStatus(const Message& object, const Message& old,
                                 FieldErrors& errors) const {
  const Json content = ContentOrDie(AsCustom(object));
  const Json old_content = ContentOrDie(AsCustom(old));
  ValidateStatusValue(content, old_content, *structural(), errors);
  if (scale_paths_) ValidateScaleStatus(*scale_paths_, content, errors);
  rule_set().Validate(content, &old_content, errors);
}

void CustomRules::ValidateContent(const Json& object, const Json* old, FieldErrors& errors) const {
  ValidateValue(object, old, *structural(), errors);
  if (scale_paths_) {
    ValidateScaleSpec(*scale_paths_, object, errors);
    ValidateScaleStatus(*scale_paths_, object, errors);
  }
  rule_set().Validate(object, old, errors);
}

void CustomRules::Warn(const Message& object, std::vector<std::string>& warnings) const {
  for (const std::string& finalizer : AsCustom(object).metadata().finalizers()) {
    if (CheckFinalizer(finalizer).empty()) continue;
    warnings.push_back(absl::StrCat("metadata.finalizers: ", QuotedExcerpt(finalizer),
                                    ": prefer a name with a domain, such as example.com/cleanup, "
                                    "which no other controller will choose"));
  }
}

std::vector<std::string> CustomRules::Cells(const Message& object, absl::Time now) const {
  std::vector<std::string> texts;
  for (const Json& cell : columns_.Cells(AsCustom(object), now)) {
    if (cell.is_string()) {
      texts.emplace_back(cell.get_string());
    } else {
      texts.push_back(cell.is_null() ? "" : WriteJson(cell));
    }
  }
  return texts;
}

std::vector<Json> CustomRules::JsonCells(const Message& object,
                                         const std::vector<Column>& /*columns*/,
                                         absl::Time now) const {
  return columns_.Cells(AsCustom(object), now);
}

}  // namespace pinnace
