#include "libs/text/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace pinnace {
namespace {

// Says for each byte whether it may need an escape. 0xE2 begins U+2028 and U+2029, which end a line
// in JavaScript.
constexpr std::array<bool, 256> kMayNeedEscape = [] {
  std::array<bool, 256> table{};
  std::fill_n(table.begin(), 0x20, true);
  for (const unsigned char c : {'"', '\\', '<', '>', '&', '\xe2'}) table[c] = true;
  return table;
}();

// Writes the character that `text` begins with, and returns how many bytes that took.
size_t AppendEscape(absl::string_view text, std::string& out) {
  constexpr absl::string_view kRaw = "\"\\\b\f\n\r\t";
  constexpr absl::string_view kLetters = "\"\\bfnrt";
  if (const size_t at = kRaw.find(text[0]); at != absl::string_view::npos) {
    out += {'\\', kLetters[at]};
  } else if (text[0] != '\xe2') {
    absl::StrAppendFormat(&out, "\\u%04x", text[0]);
  } else if (absl::StartsWith(text, "\u2028") || absl::StartsWith(text, "\u2029")) {
    out += text[2] == '\xa8' ? "\\u2028" : "\\u2029";
    return 3;
  } else {
    out += text[0];
  }
  return 1;
}

class JsonWriter {
 public:
  JsonWriter(JsonStyle style, std::string& out) : style_(style), out_(out) {}

  void Write(const Json& value) {
    if (value.is_object()) {
      WriteObject(value.get_object());
    } else if (value.is_array()) {
      WriteArray(value.get_array());
    } else {
      WriteScalar(value);
    }
  }

 private:
  void WriteObject(const boost::json::object& object) {
    std::vector<const boost::json::key_value_pair*> members;
    members.reserve(object.size());
    for (const auto& member : object) members.push_back(&member);
    if (style_.sort_keys) {
      absl::c_sort(members, [](const auto* a, const auto* b) { return a->key() < b->key(); });
    }
    Open('{');
    for (const auto* member : members) {
      StartItem(member == members.front());
      AppendJsonString(View(member->key()), out_);
      out_ += style_.indent > 0 ? ": " : ":";
      Write(member->value());
    }
    Close('}', members.empty());
  }

  void WriteArray(const boost::json::array& array) {
    Open('[');
    for (const Json& item : array) {
      StartItem(&item == array.begin());
      Write(item);
    }
    Close(']', array.empty());
  }

  [[gnu::noinline]] void WriteScalar(const Json& value) {
    if (value.is_string()) {
      AppendJsonString(View(value.get_string()), out_);
    } else if (value.is_int64()) {
      absl::StrAppend(&out_, value.get_int64());
    } else if (value.is_uint64()) {
      absl::StrAppend(&out_, value.get_uint64());
    } else if (value.is_bool()) {
      out_ += value.get_bool() ? "true" : "false";
    } else if (value.is_double() && std::isfinite(value.get_double())) {
      const size_t start = out_.size();
      WriteDouble(value.get_double());
      if (style_.keep_doubles && out_.find_first_of(".e", start) == std::string::npos) out_ += ".0";
    } else {
      out_ += "null";
    }
  }

  // Writes the fewest digits that read back the same, with an exponent only where Go uses one.
  void WriteDouble(double number) {
    const double magnitude = std::abs(number);
    const bool without_exponent = magnitude == 0 || (magnitude >= 1e-6 && magnitude < 1e21);
    const auto format = without_exponent ? std::chars_format::fixed : std::chars_format::scientific;
    if (magnitude == 0) number = 0;  // Negative zero loses its sign.
    if (without_exponent && magnitude >= 0x1p53) {
      WriteLargeWholeNumber(number);
      return;
    }
    char text[48];
    char* end = std::to_chars(text, std::end(text), number, format).ptr;
    out_.append(text, end);
  }

  // Writes the fewest digits that read back the same, and then zeros, as Go does. to_chars() alone
  // would write every digit of the exact value.
  void WriteLargeWholeNumber(double number) {
    char text[48];
    char* end = std::to_chars(text, std::end(text), number, std::chars_format::scientific).ptr;
    char* mark = std::find(text, end, 'e');
    size_t exponent = 0;
    std::from_chars(mark + 2, end, exponent);  // The mark is followed by a plus.
    std::string digits(text, std::remove(text, mark, '.'));
    digits.resize(exponent + (number < 0 ? 2 : 1), '0');
    out_ += digits;
  }

  void Open(char bracket) {
    out_ += bracket;
    ++depth_;
  }

  void StartItem(bool first) {
    if (!first) out_ += ',';
    BreakLine();
  }

  void Close(char bracket, bool empty) {
    --depth_;
    if (!empty) BreakLine();
    out_ += bracket;
  }

  void BreakLine() {
    if (style_.indent == 0) return;
    out_ += '\n';
    out_.append(depth_ * style_.indent, ' ');
  }

  const JsonStyle style_;
  std::string& out_;
  size_t depth_ = 0;
};

}  // namespace

std::string WriteJson(const Json& value, JsonStyle style) {
  std::string text;
  JsonWriter(style, text).Write(value);
  return text;
}

void AppendJsonString(absl::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const char* special =
        std::find_if(text.begin(), text.end(), [](unsigned char c) { return kMayNeedEscape[c]; });
    const size_t plain = special - text.begin();
    out.append(text.data(), plain);
    if (plain == text.size()) break;
    const size_t escaped = AppendEscape(text.substr(plain), out);
    text.remove_prefix(plain + escaped);
  }
  out += '"';
}

const Json* FindMember(const Json& value, absl::string_view key) {
  return value.is_object() ? value.get_object().if_contains({key.data(), key.size()}) : nullptr;
}

absl::string_view StringMember(const Json& value, absl::string_view key) {
  const Json* member = FindMember(value, key);
  return member != nullptr && member->is_string() ? View(member->get_string()) : "";
}

}  // namespace pinnace
