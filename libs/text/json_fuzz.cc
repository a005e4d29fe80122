// Whatever is read as JSON is written as JSON that reads back the same.
#include <cstddef>
#include <cstdint>
#include <string>

#include "libs/base/log.h"
#include "libs/text/json.h"

namespace pinnace {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  ParseJsonStream(text).IgnoreError();
  const absl::StatusOr<Document> document = ParseJsonBody(text);
  if (!document.ok()) {
    if (IsValidJson(text)) Die("valid JSON was refused");
    return 0;
  }
  const std::string written = WriteJson(document->value);
  const absl::StatusOr<Json> again = ParseJson(written);
  if (!IsValidJson(written) || !again.ok() || WriteJson(*again) != written) Die(written);
  return 0;
}

}  // namespace pinnace
