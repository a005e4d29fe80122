#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <absl/strings/string_view.h>

namespace re2 {
class RE2;
}

namespace pinnace {

// The `pattern` of a schema. It is compiled when it is first used, and all schemas that have the
// same text share one. Any thread may use it.
//
//   SchemaPattern::Of("b+")->IsFoundIn("abc")  // true
class SchemaPattern {
 public:
  static std::shared_ptr<const SchemaPattern> Of(absl::string_view text);

  const std::string& text() const { return text_; }
  // Why the text is not a regular expression, or empty if it is one.
  const std::string& Error() const;
  // Whether the pattern is well formed, but too large to compile.
  bool IsTooLarge() const;
  // The number of instructions in the compiled pattern, or 0 if it does not compile.
  int ProgramSize() const;
  // Whether any part of `value` matches. Nothing matches a pattern that does not compile.
  bool IsFoundIn(absl::string_view value) const;

 private:
  explicit SchemaPattern(absl::string_view text);
  ~SchemaPattern();

  const re2::RE2& Compiled() const;

  std::string text_;
  mutable std::once_flag compile_once_;
  mutable std::unique_ptr<const re2::RE2> compiled_;
};

}  // namespace pinnace
