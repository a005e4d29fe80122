// CEL's functions on strings, and version 2 of its strings extension. Indexes count code points.
#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/cel/collections.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/utf8.h"

namespace pinnace::cel {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

// Like text.find(), but in linear time whatever the texts are.
size_t Search(absl::string_view text, absl::string_view part, size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? kNowhere
                          : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

Value IndexOutOfRange(const Call& call, int64_t index) {
  return call.context.NewError(absl::StrCat("index out of range: ", index));
}

// Returns the index of the code point at an offset, or -1 for kNowhere.
Value IndexAt(absl::string_view text, size_t offset) {
  if (offset == kNowhere) return Value::Int(-1);
  return Value::Int(static_cast<int64_t>(CountCodePoints(text.substr(0, offset))));
}

Value CharAt(const Call& call) {
  const size_t offset = OffsetOfCodePoint(call[0].text(), call[1].int64());
  if (offset == kNowhere) return IndexOutOfRange(call, call[1].int64());
  return Value::String(FirstCodePoint(call[0].text().substr(offset)));
}

Value IndexOfPart(const Call& call) {
  const absl::string_view text = call[0].text();
  const int64_t from = call.size() == 3 ? call[2].int64() : 0;
  if (call[1].text().empty()) return Value::Int(from);
  if (from < 0) return IndexOutOfRange(call, from);
  const size_t offset = std::min(OffsetOfCodePoint(text, from), text.size());
  return IndexAt(text, Search(text, call[1].text(), offset));
}

Value LastIndexOfPart(const Call& call) {
  const absl::string_view text = call[0].text();
  const absl::string_view part = call[1].text();
  size_t last_start = text.size();
  if (call.size() == 3) {
    if (part.empty()) return call[2];
    if (call[2].int64() < 0) return IndexOutOfRange(call, call[2].int64());
    last_start = OffsetOfCodePoint(text, call[2].int64());
    if (last_start >= text.size()) return Value::Int(-1);
  }
  if (!call.context.Read(text.size() * (part.size() / kBytesPerWork))) return Context::Stopped();
  return IndexAt(text, text.rfind(part, last_start));
}

Value Substring(const Call& call) {
  const absl::string_view text = call[0].text();
  const size_t start = OffsetOfCodePoint(text, call[1].int64());
  if (start == kNowhere) return IndexOutOfRange(call, call[1].int64());
  if (call.size() == 2) return Value::String(text.substr(start));
  const size_t end = OffsetOfCodePoint(text, call[2].int64());
  if (end == kNowhere || end < start) return IndexOutOfRange(call, call[2].int64());
  return Value::String(text.substr(start, end - start));
}

// Returns the argument at `index` as the most times to do something. A negative or missing one sets
// no limit.
uint64_t LimitArgument(const Call& call, size_t index) {
  return index < call.size() && call[index].int64() >= 0 ? call[index].int64() : kEndless;
}

// An empty `old` is found before each code point and at the end.
Value Replace(const Call& call) {
  absl::string_view rest = call[0].text();
  const absl::string_view old = call[1].text();
  const absl::string_view replacement = call[2].text();
  std::string result;
  for (uint64_t count = 0; count < LimitArgument(call, 3); ++count) {
    const bool must_advance = old.empty() && count > 0;
    if (must_advance && rest.empty()) break;
    const size_t found = must_advance ? FirstCodePoint(rest).size() : Search(rest, old);
    if (found == kNowhere) break;
    call.context.Work(1);
    if (!call.context.HasRoomFor(result.size() + replacement.size())) return Context::Stopped();
    absl::StrAppend(&result, rest.substr(0, found), replacement);
    rest.remove_prefix(found + old.size());
  }
  absl::StrAppend(&result, rest);
  return call.context.NewString(result);
}

// An empty separator splits a string into its code points.
Value Split(const Call& call) {
  absl::string_view rest = call[0].text();
  const absl::string_view separator = call[1].text();
  const uint64_t limit = LimitArgument(call, 2);
  if (limit == 0 || (rest.empty() && separator.empty())) return NewList({}, call.context);
  std::vector<Value> parts;
  while (parts.size() + 1 < limit && call.context.Work(1)) {
    const size_t end = separator.empty() ? FirstCodePoint(rest).size() : Search(rest, separator);
    if (end >= rest.size()) break;
    parts.push_back(Value::String(rest.substr(0, end)));
    rest.remove_prefix(end + separator.size());
  }
  parts.push_back(Value::String(rest));
  return NewList(parts, call.context);
}

Value Join(const Call& call) {
  const List& parts = call[0].list();
  const absl::string_view separator = call.size() == 2 ? call[1].text() : "";
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Value part = parts.At(i, call.context);
    if (!part.is(Kind::kString)) return Value::Error("join: an item is not a string");
    call.context.Work(1);
    if (!call.context.HasRoomFor(result.size() + part.text().size())) return Context::Stopped();
    absl::StrAppend(&result, i == 0 ? "" : separator, part.text());
  }
  call.context.Charge(Traversal(2 * CountCodePoints(result)));
  return call.context.NewString(result);
}

CallEstimate EstimateReplace(Operands operands) {
  const Size text = operands[0].size;
  const Size old = operands[1].size;
  const Size replacement = operands[2].size;
  Size result = text;
  if (old.min == 0) {
    result.max = Sum(text.max, Product(Sum(text.max, 1), replacement.max));
  } else if (replacement.max > old.min) {
    result.max = Product(Sum(text.max, old.min - 1) / old.min, replacement.max);
  }
  if (old.max == 0) {
    result.min = Sum(text.min, Product(Sum(text.min, 1), replacement.min));
  } else if (old.max > replacement.min) {
    result.min = Product(Sum(text.min, old.max - 1) / old.max, replacement.min);
  }
  return {Scale(text.max, 2 * kCostPerCharacter), result};
}

CallEstimate EstimateSplit(Operands operands) {
  const uint64_t characters = operands[0].size.max;
  const Value limit = operands.back().constant;
  const uint64_t parts = limit.is(Kind::kInt) ? static_cast<uint64_t>(limit.int64()) : characters;
  return {Scale(characters, 2 * kCostPerCharacter), Size{0, parts}};
}

CallEstimate EstimateJoin(Operands operands) {
  const Operand& list = operands[0];
  const uint64_t item = list.type->kind == Kind::kList ? list.item_size.max : 0;
  const Size separator = operands.size() == 2 ? operands[1].size : Exactly(0);
  const auto gaps = [](uint64_t items) { return items == 0 ? 0 : items - 1; };
  const Size result = {
      Product(gaps(list.size.min), separator.min),
      Sum(Product(list.size.max, item), Product(gaps(list.size.max), separator.max))};
  return {Traversal(result.max), result};
}

uint64_t TwoTraversals(const Call& call) { return Traversal(2 * ActualSize(call[0])); }

// The estimate goes by the affix, but the actual cost by the whole string.
constexpr CostRule kAffixCost = {
    [](Operands operands) { return CallEstimate{Traversal(operands[1].size.max)}; },
    [](const Call& call) { return Traversal(ActualSize(call[0])); },
};
constexpr CostRule kContainsCost = {
    [](Operands operands) {
      return CallEstimate{
          Product(Traversal(operands[0].size.max), Traversal(operands[1].size.max))};
    },
    [](const Call& call) {
      return Traversal(ActualSize(call[0])) * Traversal(ActualSize(call[1]));
    },
};
constexpr CostRule kReplaceCost = {EstimateReplace, TwoTraversals};
constexpr CostRule kSplitCost = {EstimateSplit, TwoTraversals};
// Join() charges for itself, as its cost goes by its result.
constexpr CostRule kJoinCost = {EstimateJoin, [](const Call&) { return uint64_t{0}; }};

Value HasPrefix(const Call& call) {
  return Value::Bool(absl::StartsWith(call[0].text(), call[1].text()));
}
Value HasSuffix(const Call& call) {
  return Value::Bool(absl::EndsWith(call[0].text(), call[1].text()));
}
Value HasPart(const Call& call) {
  return Value::Bool(Search(call[0].text(), call[1].text()) != kNowhere);
}
Value LowerAscii(const Call& call) {
  return call.context.NewString(absl::AsciiStrToLower(call[0].text()));
}
Value UpperAscii(const Call& call) {
  return call.context.NewString(absl::AsciiStrToUpper(call[0].text()));
}
Value Trim(const Call& call) { return Value::String(TrimSpace(call[0].text())); }

}  // namespace

void AddStringFunctions(FunctionTable& table) {
  table.Add("string.startsWith(string) -> bool", HasPrefix, kAffixCost);
  table.Add("string.endsWith(string) -> bool", HasSuffix, kAffixCost);
  table.Add("string.contains(string) -> bool", HasPart, kContainsCost);
  table.Add("string.charAt(int) -> string", CharAt);
  table.Add("string.indexOf(string) -> int", IndexOfPart, kScanListCost);
  table.Add("string.indexOf(string, int) -> int", IndexOfPart, kScanListCost);
  table.Add("string.lastIndexOf(string) -> int", LastIndexOfPart, kScanListCost);
  table.Add("string.lastIndexOf(string, int) -> int", LastIndexOfPart, kScanListCost);
  table.Add("string.lowerAscii() -> string", LowerAscii, kCopyStringCost);
  table.Add("string.upperAscii() -> string", UpperAscii, kCopyStringCost);
  table.Add("string.trim() -> string", Trim, kCopyStringCost);
  table.Add("string.substring(int) -> string", Substring, kCopyStringCost);
  table.Add("string.substring(int, int) -> string", Substring, kCopyStringCost);
  table.Add("string.replace(string, string) -> string", Replace, kReplaceCost);
  table.Add("string.replace(string, string, int) -> string", Replace, kReplaceCost);
  table.Add("string.split(string) -> list(string)", Split, kSplitCost);
  table.Add("string.split(string, int) -> list(string)", Split, kSplitCost);
  table.Add("list(string).join() -> string", Join, kJoinCost);
  table.Add("list(string).join(string) -> string", Join, kJoinCost);
}

}  // namespace pinnace::cel
