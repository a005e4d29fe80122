#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "libs/catalog/kind_rules.h"
#include "libs/catalog/kind_version.h"
#include "libs/kinds/custom/printer_columns.h"
#include "libs/structural/rules/rules.h"
#include "libs/structural/structural_schema.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {

// The KindRules of one version of a custom kind, which its definition spells out. Each message that
// they are given is a v1::CustomObject, and all steps but Prune() and PruneApplied() take one that
// has been pruned.
//
// Most definitions of a chart are never used, so the schema is read and the rules are compiled only
// when they are first needed. Any thread may call any method.
class CustomRules final : public KindRules {
 public:
  // `definition` must outlive the rules. `version` is one of its versions, and needs no schema.
  CustomRules(const Kind& kind, const Object& definition,
              const apiextensions::v1::CustomResourceDefinitionVersion& version);

  // The Schema by which server-side apply merges objects of this version.
  const Schema& merge_schema() const;

  absl::Status Prune(Message& object, std::vector<std::string>& unknown) const override;
  absl::Status PruneApplied(Message& object) const override;
  void PruneStored(Message& object) const override;
  void SetDefaults(Message& object) const override;
  void PrepareForCreate(Message& object) const override;
  void PrepareForUpdate(Message& /*object*/, const Message& /*old*/) const override {}
  void PrepareForStatusUpdate(Message& object, const Message& old) const override;
  bool SpecChanged(const Message& object, const Message& old) const override;

  // Checks the content only of a new object. ValidateUpdate() checks that of any other.
  void Validate(const Message& object, FieldErrors& errors) const override;
  void ValidateUpdate(const Message& object, const Message& old,
                      FieldErrors& errors) const override;
  void ValidateStatus(const Message& object, const Message& old,
                      FieldErrors& errors) const override;
  bool ValidationMayBeSlow() const override { return true; }
  bool Ratchets() const override { return true; }
  void Warn(const Message& object, std::vector<std::string>& warnings) const override;

  bool CreatesOnUpdate() const override { return false; }
  bool UpdateNeedsRevision() const override { return true; }

  std::vector<Column> Columns() const override { return columns_.Columns(); }
  std::vector<std::string> Cells(const Message& object, absl::Time now) const override;
  std::vector<Json> JsonCells(const Message& object, const std::vector<Column>& columns,
                              absl::Time now) const override;

 private:
  const std::shared_ptr<const StructuralSchema>& structural() const;
  const RuleSet& rule_set() const;

  absl::Status CheckAndSetType(v1::CustomObject& object) const;
  // Checks that a write's object is well formed, and has `prune` change its content.
  using PruneContent = absl::FunctionRef<void(Json& content, FieldErrors& malformed)>;
  absl::Status PruneWritten(v1::CustomObject& custom, PruneContent prune) const;
  // Checks the schema, the scale and the rules. `old` is null for a new object.
  void ValidateContent(const Json& object, const Json* old, FieldErrors& errors) const;

  const Kind& kind_;
  const std::string api_version_;
  const absl::string_view schema_bytes_;  // Points into the definition.
  const bool has_status_subresource_;
  const std::optional<ScalePaths> scale_paths_;
  const PrinterColumns columns_;

  // Each of these three is made once, on first use.
  mutable std::once_flag structural_once_;
  mutable std::shared_ptr<const StructuralSchema> structural_;
  mutable std::once_flag merge_schema_once_;
  mutable SharedSchema merge_schema_;
  mutable std::once_flag rule_set_once_;
  mutable std::shared_ptr<const RuleSet> rule_set_;
};

}  // namespace pinnace
