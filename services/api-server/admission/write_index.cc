#include "services/api-server/admission/write_index.h"

namespace pinnace::api_server {
namespace {

void ApplyToTable(ObjectTable& table, const ObjectPtr& before, const ObjectPtr& after) {
  if (after) {
    table.Put(after);
  } else {
    table.Remove(before->ns(), before->name());
  }
}

}  // namespace

void WriteIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Kind& kind = after ? after->kind() : before->kind();
  if (&kind == &kinds::kService) service_pools.Apply(before, after);
  if (&kind == &kinds::kPriorityClass) ApplyToTable(priority_classes, before, after);
  if (&kind == &kinds::kPodDisruptionBudget) ApplyToTable(disruption_budgets, before, after);
  if (&kind == &kinds::kCustomResourceDefinition) definition_names.Apply(before, after);
  warnings.Apply(before, after);
}

}  // namespace pinnace::api_server
