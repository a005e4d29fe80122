#include <algorithm>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <yaml.h>

#include "libs/base/log.h"
#include "libs/text/unicode.h"
#include "libs/text/yaml.h"
#include "libs/text/yaml_scalar.h"

namespace pinnace {
namespace {

// Returns a string that sorts `key` as kubectl does: signs before numbers before letters, and
// numbers by value.
std::string SortKey(absl::string_view key) {
  // Each character or number is written after a letter that ranks its class.
  constexpr char kSignRank = 'a';
  constexpr char kNumberRank = 'b';
  constexpr char kLetterRank = 'c';
  std::string order;
  for (size_t i = 0; i < key.size();) {
    if (!absl::ascii_isdigit(key[i])) {
      const bool is_letter = absl::ascii_isalpha(key[i]) || !absl::ascii_isascii(key[i]);
      order += {is_letter ? kLetterRank : kSignRank, key[i]};
      ++i;
      continue;
    }
    // Without its leading zeros, a longer number is larger, so its length is written first.
    const size_t end = std::min(key.find_first_not_of("0123456789", i), key.size());
    const size_t start = std::min(key.find_first_not_of('0', i), end);
    order += kNumberRank;
    absl::StrAppend(&order, absl::Dec(end - start, absl::kZeroPad8),
                    key.substr(start, end - start));
    i = end;
  }
  return order;
}

yaml_scalar_style_t StyleOf(absl::string_view text) {
  // YAML 1.1 takes U+0085, U+2028 and U+2029 for line breaks, so only an escape keeps them.
  if (absl::StrContains(text, "\u0085") || absl::StrContains(text, "\u2028") ||
      absl::StrContains(text, "\u2029") || NeedsQuotes(text)) {
    return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  }
  return absl::StrContains(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
}

class Emitter {
 public:
  explicit Emitter(std::string& out) {
    Check(yaml_emitter_initialize(&emitter_));
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_output(&emitter_, &Append, &out);
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  // The stream is left open, since its end may add a "..." line.
  void WriteDocument(const Json& value) {
    Emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    Emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, /*implicit=*/1));
    Write(value);
    Emit(yaml_document_end_event_initialize(&event_, /*implicit=*/1));
    Check(yaml_emitter_flush(&emitter_));
  }

 private:
  struct Member {
    std::string order;
    absl::string_view key;
    const Json* value;
  };

  void Write(const Json& value) {
    if (value.is_object()) {
      Emit(yaml_mapping_start_event_initialize(&event_, /*anchor=*/nullptr, /*tag=*/nullptr,
                                               /*implicit=*/1, YAML_BLOCK_MAPPING_STYLE));
      for (const Member& member : Sorted(value.get_object())) {
        WriteString(member.key);
        Write(*member.value);
      }
      Emit(yaml_mapping_end_event_initialize(&event_));
    } else if (value.is_array()) {
      Emit(yaml_sequence_start_event_initialize(&event_, /*anchor=*/nullptr, /*tag=*/nullptr,
                                                /*implicit=*/1, YAML_BLOCK_SEQUENCE_STYLE));
      for (const Json& item : value.get_array()) Write(item);
      Emit(yaml_sequence_end_event_initialize(&event_));
    } else if (value.is_string()) {
      WriteString(View(value.get_string()));
    } else {
      WriteScalar(WriteJson(value), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  [[gnu::noinline]] static std::vector<Member> Sorted(const boost::json::object& object) {
    std::vector<Member> members;
    for (const auto& member : object) {
      members.push_back({SortKey(View(member.key())), View(member.key()), &member.value()});
    }
    absl::c_sort(members, [](const Member& a, const Member& b) {
      return a.order != b.order ? a.order < b.order : a.key > b.key;
    });
    return members;
  }

  [[gnu::noinline]] void WriteString(absl::string_view text) {
    WriteScalar(ReplaceInvalidUtf8(text), StyleOf(text));
  }

  void WriteScalar(std::string text, yaml_scalar_style_t style) {
    Emit(yaml_scalar_event_initialize(
        &event_, /*anchor=*/nullptr, /*tag=*/nullptr, reinterpret_cast<yaml_char_t*>(text.data()),
        static_cast<int>(text.size()), /*plain_implicit=*/1, /*quoted_implicit=*/1, style));
  }

  void Emit(int event_is_ready) {
    Check(event_is_ready);
    Check(yaml_emitter_emit(&emitter_, &event_));
  }

  static void Check(int succeeded) {
    if (succeeded == 0) Die("libyaml ran out of memory");
  }

  static int Append(void* out, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
};

}  // namespace

std::string WriteYaml(const Json& value) {
  std::string text;
  Emitter(text).WriteDocument(value);
  return text;
}

}  // namespace pinnace
