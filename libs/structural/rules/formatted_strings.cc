#include "libs/structural/rules/formatted_strings.h"

#include <optional>
#include <string>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/functions/standard/time_text.h"
#include "libs/structural/schema_duration.h"

namespace pinnace {

cel::Value ViewFormattedString(absl::string_view text, absl::string_view format,
                               cel::Context& context) {
  if (format == "byte") {
    // Kubernetes validates the standard alphabet of base64, but decodes the one for URLs.
    std::string bytes;
    if (!context.Read(text.size())) return cel::Context::Stopped();
    if (absl::WebSafeBase64Unescape(text, &bytes)) return cel::Value::Bytes(context.Copy(bytes));
  } else if (format == "duration") {
    if (!context.Work(text.size())) return cel::Context::Stopped();
    if (const std::optional<int64_t> nanos = ParseSchemaDuration(text)) {
      return cel::Value::Duration(*nanos);
    }
  } else if (format == "date" || format == "date-time") {
    context.Read(text.size());
    const std::optional<cel::Timestamp> time =
        format == "date" ? cel::ParseDate(text) : cel::ParseTimestamp(text);
    if (time) return cel::Value::Of(*time);
  } else {
    return cel::Value::String(text);
  }
  return context.NewError(absl::StrCat("invalid ", format, " ", QuotedExcerpt(text)));
}

}  // namespace pinnace
