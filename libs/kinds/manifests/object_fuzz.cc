// Any object, whether it came as a manifest or as protobuf, is written as valid JSON, and the JSON
// of a manifest reads back. The kind's rules never crash on an object, valid or not.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "libs/base/log.h"
#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/kinds/manifests/manifest.h"
#include "libs/object/encode.h"
#include "libs/object/kind_set.h"

namespace pinnace {
namespace {

void RunRules(const Kind& kind, const KindRules& rules, Message& message) {
  rules.SetDefaults(message);
  rules.PrepareForCreate(message);
  FieldErrors errors;
  rules.Validate(message, errors);
  if (!errors.empty()) return;
  std::vector<std::string> warnings;
  rules.Warn(message, warnings);
  if (rules.Cells(message, absl::UnixEpoch()).size() != rules.Columns().size()) Die(kind.name);
}

void CheckAsManifest(absl::string_view text) {
  const absl::StatusOr<std::vector<Manifest>> manifests =
      ReadManifests(text, "input", {.allow_unknown_fields = true});
  if (!manifests.ok()) return;
  for (const Manifest& manifest : *manifests) {
    const Json json = ToJson(*Object::From(*manifest.message));
    if (!FromJson(json, *manifest.kind->NewMessage()).ok()) Die(WriteJson(json));
    Normalize(*manifest.message);
    const KindRules& rules = manifest.custom != nullptr ? manifest.custom_version().rules
                                                        : BuiltInRulesOf(*manifest.kind);
    RunRules(*manifest.kind, rules, *manifest.message);
  }
}

void CheckAsProtobuf(const Kind& kind, absl::string_view bytes) {
  const std::unique_ptr<Message> message = kind.NewMessage();
  // The api-server reads a protobuf body in the same way.
  if (!DecodeNormalized(bytes, *message).ok()) return;
  std::string text;
  AppendJson(*message, text);
  if (!IsValidJson(text) || text.find('\n') != std::string::npos) Die(text);
  RunRules(kind, BuiltInRulesOf(kind), *message);
}

}  // namespace
}  // namespace pinnace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view input(reinterpret_cast<const char*>(data), size);
  pinnace::CheckAsManifest(input);
  for (const pinnace::Kind* kind : pinnace::BuiltInKinds()) pinnace::CheckAsProtobuf(*kind, input);
  return 0;
}
