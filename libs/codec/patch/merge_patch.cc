#include "libs/codec/patch/merge_patch.h"

#include <boost/json.hpp>

#include "libs/object/errors.h"

namespace pinnace {
namespace {

void MergeMembers(Json& target, const boost::json::object& patch) {
  boost::json::object& object = target.is_object() ? target.get_object() : target.emplace_object();
  for (const auto& member : patch) {
    if (member.value().is_null()) {
      object.erase(member.key());
    } else if (const auto* nested = member.value().if_object()) {
      MergeMembers(object[member.key()], *nested);
    } else {
      object[member.key()] = member.value();
    }
  }
}

}  // namespace

absl::StatusOr<Json> ApplyMergePatch(Json document, const Json& patch) {
  if (!patch.is_object()) return BadRequestError("a merge patch must be a JSON object");
  MergeMembers(document, patch.get_object());
  return document;
}

}  // namespace pinnace
