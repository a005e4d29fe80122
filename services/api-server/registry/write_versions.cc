#include "services/api-server/registry/write_versions.h"

#include <utility>

#include "libs/kinds/custom/conversion.h"

namespace pinnace::api_server {

const KindVersion* VersionOfWrite(const Catalog& catalog, const Identity& caller,
                                  const Write& write) {
  if (IsComponent(caller)) return catalog.Find(*write.kind);
  const KindVersion* named = catalog.Find(*write.kind, write.version);
  return named != nullptr && named->served ? named : nullptr;
}

void ConvertCurrent(const WriteRequest& request, WriteProgress& progress) {
  if (!request.kind.custom() || IsComponent(request.caller)) return;
  if (!request.current || request.Is<Write::Create>()) return;
  Conversion& conversion = progress.conversion.emplace(request.served, request.current);
  if (conversion.NeedsWebhook()) return;
  conversion.ConvertLocally();
  TakeConverted(progress);
}

void ConvertPlan(const WriteRequest& request, WriteProgress& progress) {
  const Draft& draft = progress.draft;
  if (!request.kind.custom() || IsComponent(request.caller)) return;
  if (draft.object == nullptr || draft.plan.step == WritePlan::Step::kRemove) return;
  const KindVersion& storage = *progress.custom->storage_version;
  Conversion& conversion =
      progress.conversion.emplace(storage, Object::FromBytes(request.kind, draft.plan.bytes));
  if (conversion.NeedsWebhook()) return;
  conversion.object = Relabel(storage, std::move(conversion.object));
  TakeConverted(progress);
}

void TakeConverted(WriteProgress& progress) {
  ObjectPtr converted = std::move(progress.conversion->object);
  progress.conversion.reset();
  if (progress.next == WriteProgress::Step::kBuild) {
    progress.live = std::move(converted);
    return;
  }
  // Kubernetes sets the storage version's defaults at each read. Setting them here spares the reads
  // of an object that is newer than its definition: see IsFresh().
  progress.draft.plan.bytes = Refresh(*progress.custom, std::move(converted))->bytes();
}

}  // namespace pinnace::api_server
