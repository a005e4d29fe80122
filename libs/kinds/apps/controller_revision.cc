#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "pinnace/v1/controller_revision.pb.h"

namespace pinnace {
namespace {

// Names an object's controller as kubectl does: "statefulset.apps/db".
std::string ControllerCell(const v1::ObjectMeta& metadata) {
  std::string cell = kNoneCell;
  for (const v1::OwnerReference& owner : metadata.owner_references()) {
    if (!owner.controller()) continue;
    const size_t slash = owner.api_version().find('/');
    const std::string group =
        slash == std::string::npos ? "" : "." + owner.api_version().substr(0, slash);
    cell = absl::StrCat(absl::AsciiStrToLower(owner.kind()), group, "/", owner.name());
  }
  return cell;
}

class ControllerRevisionRules final : public TypedRules<v1::ControllerRevision> {
  void Validate(const v1::ControllerRevision& revision, FieldErrors& errors) const override {
    ValidateMetadata(revision.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    if (!absl::StartsWith(revision.data().raw(), "{")) {
      errors.Required(FieldPath("data"), "give a JSON object");
    }
    ValidateNotNegative(revision.revision(), FieldPath("revision"), errors);
  }

  void ValidateUpdate(const v1::ControllerRevision& revision, const v1::ControllerRevision& old,
                      FieldErrors& errors) const override {
    ValidateUnchanged(revision.data().raw() == old.data().raw(), FieldPath("data"), errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {"Controller", "Whose revision it is."},
            {.name = "Revision", .description = "Its place in the history.", .integer = true},
            kAgeColumn};
  }

  std::vector<std::string> Cells(const v1::ControllerRevision& revision,
                                 absl::Time now) const override {
    return {revision.metadata().name(), ControllerCell(revision.metadata()),
            absl::StrCat(revision.revision()),
            AgeCell(revision.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeControllerRevision() {
  static const ControllerRevisionRules rules;
  return {.kind = kinds::kControllerRevision, .rules = rules};
}

}  // namespace pinnace
