// Whatever is read as YAML is written as YAML that reads back the same.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "libs/base/log.h"
#include "libs/text/yaml.h"

namespace pinnace {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::StatusOr<std::vector<Document>> documents =
      ParseYaml({reinterpret_cast<const char*>(data), size}, {.record_lines = true});
  if (!documents.ok()) return 0;
  for (const Document& document : *documents) {
    const std::string written = WriteYaml(document.value);
    const absl::StatusOr<Document> again = ParseFirstYaml(written);
    if (!again.ok() ||
        WriteJson(again->value, kCanonicalJson) != WriteJson(document.value, kCanonicalJson)) {
      Die(written);
    }
  }
  return 0;
}

}  // namespace pinnace
