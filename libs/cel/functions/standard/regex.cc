#include "libs/cel/functions/standard/regex.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/collections.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/utf8.h"

namespace pinnace::cel {
namespace {

// Respells what Go and RE2 read differently: only Go knows (?<name>...), and only RE2 knows \C,
// which would match a part of a character.
std::string ForRe2(absl::string_view pattern) {
  std::string respelled;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const absl::string_view next = pattern.substr(i, 3);
    if (next == "(?<") {
      respelled += "(?P";
      ++i;
    } else if (next.front() == '\\' && next.size() > 1) {
      respelled += {'\\', next[1] == 'C' ? 'Y' : next[1]};  // RE2 refuses \Y.
      ++i;
    } else {
      respelled += next.front();
    }
  }
  return respelled;
}

RE2::Options QuietOptions() {
  RE2::Options options;
  options.set_log_errors(false);
  return options;
}

}  // namespace

class Regex {
 public:
  explicit Regex(absl::string_view pattern) : re2_(ForRe2(pattern), QuietOptions()) {}

  absl::Status status() const {
    if (re2_.ok()) return absl::OkStatus();
    constexpr size_t kMaxBytes = 200;
    return absl::InvalidArgumentError(
        absl::StrCat("invalid regular expression: ", Truncate(re2_.error(), kMaxBytes)));
  }
  size_t instructions() const { return static_cast<size_t>(std::max(re2_.ProgramSize(), 0)); }

  bool Matches(absl::string_view text) const {
    return re2_.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
  }

  // Returns the first match that begins at `from` or later.
  std::optional<absl::string_view> Find(absl::string_view text, size_t from) const {
    re2::StringPiece match;
    if (!re2_.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, &match, 1)) {
      return std::nullopt;
    }
    return absl::string_view(match.data(), match.size());
  }

 private:
  const RE2 re2_;
};

namespace {

Value MatchesAnywhere(const Regex& regex, const Call& call) {
  return Value::Bool(regex.Matches(call[0].text()));
}

Value FirstMatch(const Regex& regex, const Call& call) {
  return Value::String(regex.Find(call[0].text(), 0).value_or(""));
}

// An empty match that touches the match before it is left out.
Value AllMatches(const Regex& regex, const Call& call) {
  const absl::string_view text = call[0].text();
  const uint64_t limit = call.size() == 3 && call[2].int64() >= 0 ? call[2].int64() : kEndless;
  std::vector<Value> matches;
  const char* previous_end = nullptr;
  size_t from = 0;
  while (matches.size() < limit && from <= text.size()) {
    // A search seldom reads far past its match, but it may read to the end.
    constexpr size_t kWorkOfSearch = 4;
    constexpr size_t kUnreadBytesPerWork = 2048;
    if (!call.context.Work(kWorkOfSearch + (text.size() - from) / kUnreadBytesPerWork)) break;
    const std::optional<absl::string_view> match = regex.Find(text, from);
    if (!match) break;
    if (match->end() != previous_end) matches.push_back(Value::String(*match));
    previous_end = match->end();
    from = static_cast<size_t>(match->end() - text.begin());
    if (match->empty()) from += std::max<size_t>(1, FirstCodePoint(text.substr(from)).size());
  }
  return NewList(matches, call.context);
}

template <Value (*Search)(const Regex&, const Call&)>
Value SearchWith(const Regex& regex, const Call& call) {
  // At worst, each byte passes through each instruction.
  if (!call.context.Read(call[0].text().size() * regex.instructions())) return Context::Stopped();
  return Search(regex, call);
}

template <Value (*Search)(const Regex&, const Call&)>
Value WithPattern(const Call& call) {
  if (call.regex != nullptr) return SearchWith<Search>(*call.regex, call);
  // Even a short pattern may take milliseconds to compile, so brief evaluations compile none.
  constexpr uint64_t kMostWorkOfCompiling = 100'000;
  constexpr uint64_t kWorkPerInstruction = 20;
  if (!call.context.HasTimeFor(kMostWorkOfCompiling)) return Context::Stopped();
  const Regex regex(call[1].text());
  call.context.Work(regex.status().ok() ? kWorkPerInstruction * regex.instructions()
                                        : kMostWorkOfCompiling);
  if (!regex.status().ok()) return call.context.NewError(regex.status().message());
  return SearchWith<Search>(regex, call);
}

uint64_t ActualMatchCost(const Call& call) {
  return MatchCost(ActualSize(call[0]), ActualSize(call[1]));
}

constexpr CostRule kMatchesCost = {
    [](Operands operands) {
      return CallEstimate{MatchCost(operands[0].size.max, operands[1].size.max)};
    },
    ActualMatchCost,
};
constexpr CostRule kFindCost = {
    [](Operands operands) {
      return CallEstimate{MatchCost(operands[0].size.max, operands[1].size.max),
                          Size{0, operands[0].size.max}};
    },
    ActualMatchCost,
};

}  // namespace

absl::StatusOr<const Regex*> CompileRegex(absl::string_view pattern, Context& context) {
  const Regex& regex = context.New<Regex>(pattern);
  if (!regex.status().ok()) return regex.status();
  constexpr size_t kBytesPerInstruction = 16;
  context.CountBytes(kBytesPerInstruction * regex.instructions());
  return &regex;
}

uint64_t MatchCost(uint64_t text_size, uint64_t pattern_size) {
  return Product(Traversal(Sum(text_size, 1)), Scale(pattern_size, kCostPerPatternCharacter));
}

void AddRegexFunctions(FunctionTable& table) {
  table.Add("matches(string, string) -> bool", WithPattern<MatchesAnywhere>);
  table.Add("string.matches(string) -> bool", WithPattern<MatchesAnywhere>, kMatchesCost);
  table.Add("string.find(string) -> string", WithPattern<FirstMatch>, kFindCost);
  table.Add("string.findAll(string) -> list(string)", WithPattern<AllMatches>, kFindCost);
  table.Add("string.findAll(string, int) -> list(string)", WithPattern<AllMatches>, kFindCost);
}

}  // namespace pinnace::cel
