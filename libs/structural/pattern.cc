#include "libs/structural/pattern.h"

#include <re2/re2.h>

#include <algorithm>

#include <absl/container/flat_hash_map.h>

namespace pinnace {
namespace {

// The patterns that some schema still holds, by text.
struct LivePatterns {
  static LivePatterns& Get() {
    static auto* const kInstance = new LivePatterns();
    return *kInstance;
  }

  std::mutex mutex;
  absl::flat_hash_map<std::string, std::weak_ptr<const SchemaPattern>> by_text;
};

void ForgetIfUnused(const std::string& text) {
  LivePatterns& live = LivePatterns::Get();
  const std::lock_guard lock(live.mutex);
  // Another thread may have made a new pattern with this text in the meantime.
  const auto found = live.by_text.find(text);
  if (found != live.by_text.end() && found->second.expired()) live.by_text.erase(found);
}

}  // namespace

std::shared_ptr<const SchemaPattern> SchemaPattern::Of(absl::string_view text) {
  LivePatterns& live = LivePatterns::Get();
  const std::lock_guard lock(live.mutex);
  std::weak_ptr<const SchemaPattern>& entry = live.by_text[text];
  std::shared_ptr<const SchemaPattern> pattern = entry.lock();
  if (pattern == nullptr) {
    pattern.reset(new SchemaPattern(text), [](const SchemaPattern* unused) {
      ForgetIfUnused(unused->text());
      delete unused;
    });
    entry = pattern;
  }
  return pattern;
}

SchemaPattern::SchemaPattern(absl::string_view text) : text_(text) {}
SchemaPattern::~SchemaPattern() = default;

const std::string& SchemaPattern::Error() const { return Compiled().error(); }

bool SchemaPattern::IsTooLarge() const {
  return Compiled().error_code() == RE2::ErrorPatternTooLarge;
}

int SchemaPattern::ProgramSize() const { return std::max(Compiled().ProgramSize(), 0); }

bool SchemaPattern::IsFoundIn(absl::string_view value) const {
  return RE2::PartialMatch(re2::StringPiece(value.data(), value.size()), Compiled());
}

const RE2& SchemaPattern::Compiled() const {
  std::call_once(compile_once_, [this] {
    RE2::Options options(RE2::Quiet);
    options.set_never_capture(true);
    compiled_ = std::make_unique<const RE2>(text_, options);
  });
  return *compiled_;
}

}  // namespace pinnace
