// The input is a pod and a patch, as a line of JSON each. The patch is tried in every format.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_split.h>

#include "libs/codec/object_json.h"
#include "libs/codec/patch/json_patch.h"
#include "libs/codec/patch/managed_fields.h"
#include "libs/codec/patch/merge_patch.h"
#include "libs/codec/patch/strategic_patch.h"
#include "libs/kinds/built_in.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

const KindVersion& ServedPods() { return BuiltInCatalog().StorageVersionOf(kinds::kPod); }

void Record(const v1::Pod& live, const absl::StatusOr<Json>& patched) {
  v1::Pod pod;
  if (patched.ok() && FromJson(*patched, pod).ok()) {
    RecordUpdate(ServedPods(), &live, pod, {.manager = "patcher"});
  }
}

void Fuzz(absl::string_view input) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  const absl::StatusOr<Json> document = ParseJson(parts.first);
  absl::StatusOr<Json> patch = ParseJson(parts.second);
  v1::Pod live;
  if (!document.ok() || !patch.ok() || !FromJson(*document, live).ok()) return;
  RecordUpdate(ServedPods(), nullptr, live, {.manager = "creator"});

  Record(live, ApplyJsonPatch(ToJson(live), *patch));
  Record(live, ApplyStrategicPatch(SchemaOf(kinds::kPod), ToJson(live), *patch));
  const absl::StatusOr<Json> merged = ApplyMergePatch(ToJson(live), *patch);
  if (!merged.ok()) return;
  if (ApplyMergePatch(*merged, *patch) != merged) std::abort();
  Record(live, merged);

  patch->get_object()["apiVersion"] = "v1";
  patch->get_object()["kind"] = "Pod";
  for (const bool force : {false, true}) {
    Record(live, ServerSideApply(ServedPods(), &live, *patch, {.manager = "kubectl"}, {force}));
  }
}

}  // namespace
}  // namespace pinnace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pinnace::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
