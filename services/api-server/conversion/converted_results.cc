#include "services/api-server/conversion/converted_results.h"

#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::api_server {
namespace {

// A result whose object is being converted.
struct ConvertedResult {
  size_t index = 0;
  bool needs_webhook = false;
};

absl::Status NotShownError(const absl::Status& why) {
  return absl::InternalError(
      absl::StrCat("the write was accepted, but its result cannot be shown: ", why.message()));
}

}  // namespace

std::vector<ResultVersion> ResultVersionsOf(const WriteBatch& batch) {
  std::vector<ResultVersion> versions;
  if (!batch.return_objects) return versions;
  for (size_t i = 0; i < batch.writes.size(); ++i) {
    const Write& write = batch.writes[i];
    if (write.kind != nullptr && write.kind->custom()) versions.push_back({i, write.version});
  }
  return versions;
}

void ConvertResults(Converter& converter, const Catalog& catalog,
                    const std::vector<ResultVersion>& versions, std::vector<WriteResult> results,
                    Reply<std::vector<WriteResult>> reply) {
  std::vector<ConvertedResult> places;
  std::vector<Conversion> conversions;
  for (const auto& [index, version] : versions) {
    const WriteResult& result = results[index];
    // The same commit may have removed the definition. The object is then shown as it was stored.
    const KindVersion* wanted =
        result.object ? catalog.Find(result.object->kind(), version) : nullptr;
    if (wanted == nullptr) continue;
    const bool is_removed = result.effect == WriteResult::Effect::kRemoved;
    conversions.emplace_back(*wanted, result.object, /*may_be_stale=*/is_removed);
    places.push_back({index, conversions.back().NeedsWebhook()});
  }
  auto on_converted = [places = std::move(places), results = std::move(results),
                       reply = std::move(reply)](auto converted) mutable {
    for (size_t i = 0; i < places.size(); ++i) {
      WriteResult& result = results[places[i].index];
      if (converted.ok()) {
        result.object = std::move((*converted)[i]);
      } else if (places[i].needs_webhook) {
        result.status = NotShownError(converted.status());
      }
    }
    reply(std::move(results));
  };
  converter.Convert(std::move(conversions), std::move(on_converted));
}

}  // namespace pinnace::api_server
