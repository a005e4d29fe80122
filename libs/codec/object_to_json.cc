#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <mutex>
#include <string>
#include <utility>

#include <absl/container/node_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <google/protobuf/io/coded_stream.h>

#include "libs/base/log.h"
#include "libs/codec/custom_object_json.h"
#include "libs/codec/message_layout.h"
#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

// Leaves room for the object, list or watch event around a piece of raw JSON.
constexpr int kMaxRawNesting = kMaxNesting - 100;

// The first and last times that have a four-digit year, apart from Go's zero time.
constexpr int64_t kFirstSecond = -62'135'596'799;
constexpr int64_t kLastSecond = 253'402'300'799;

// The field numbers inside the small messages that are a single value in JSON.
constexpr int kWrappedValue = 1;  // In a quantity or in raw JSON.
constexpr int kEntryKey = 1;
constexpr int kEntryValue = 2;
constexpr int kTimestampSeconds = 1;
constexpr int kTimestampNanos = 2;
constexpr int kIntOrStringType = 1;
constexpr int kIntOrStringInteger = 2;
constexpr int kIntOrStringText = 3;

// A message's fields are located this many at a time, so that one 64-bit mask says which are
// present.
constexpr size_t kFieldsPerPass = 64;

// Returns the fields numbered 1 to 3 of a small message, indexed by number.
std::array<wire::Field, 4> PartsOf(absl::string_view message) {
  std::array<wire::Field, 4> parts;
  wire::Reader reader(message);
  for (wire::Field part; reader.Next(part);) {
    if (part.number > 0 && part.number < 4) parts[part.number] = part;
  }
  return parts;
}

// Writes the last `width` decimal digits of `number` at `start`, padded with zeros.
void PutDigits(char* start, int width, int64_t number) {
  for (int i = width - 1; i >= 0; --i) {
    start[i] = static_cast<char>('0' + number % 10);
    number /= 10;
  }
}

// Turns serialised messages into JSON. Each value is followed by a comma, and a closing bracket
// takes the place of the last comma.
class Transcoder {
 public:
  explicit Transcoder(std::string& out) : out_(out) {}

  void WriteMessage(const MessageLayout& layout, absl::string_view bytes, TypeMeta type_meta) {
    out_ += '{';
    if (type_meta == TypeMeta::kInclude && !layout.schema().api_version().empty()) {
      absl::StrAppend(&out_, R"("kind":")", layout.schema().name(), R"(","apiVersion":")",
                      layout.schema().api_version(), "\",");
    }
    ++depth_;
    // No reader accepts a deeper message, but the bytes of an Object need not have been parsed.
    if (depth_ <= kMaxMessageDepth + 1) WriteMembers(layout, bytes);
    --depth_;
    Close('}');
  }

 private:
  void WriteMembers(const MessageLayout& layout, absl::string_view bytes) {
    for (size_t first = 0; first < layout.fields().size(); first += kFieldsPerPass) {
      WriteMembersFrom(first, layout, bytes);
    }
  }

  // Writes up to kFieldsPerPass fields, from position `first`. The wire orders fields by number and
  // JSON orders them as they are declared, so this first notes where each field lies.
  void WriteMembersFrom(size_t first, const MessageLayout& layout, absl::string_view bytes) {
    const char* begins[kFieldsPerPass];
    const char* ends[kFieldsPerPass];
    uint64_t present = 0;
    wire::Reader reader(bytes);
    for (wire::Field value; reader.Next(value);) {
      // The subtraction wraps round for an unknown field, and for a field of an earlier pass.
      const size_t i = static_cast<size_t>(layout.PositionOf(value.number)) - first;
      if (i >= kFieldsPerPass) continue;
      if ((present >> i & 1) == 0) begins[i] = value.whole.begin();
      ends[i] = value.whole.end();
      present |= uint64_t{1} << i;
    }
    const absl::Span<const FieldLayout> fields = layout.fields().subspan(first, kFieldsPerPass);
    for (size_t i = 0; i < fields.size(); ++i) {
      if ((present >> i & 1) != 0) {
        WriteField(fields[i], absl::string_view(begins[i], ends[i] - begins[i]));
      } else if (fields[i].written_when_unset) {
        WriteField(fields[i], {});
      }
    }
  }

  // `occurrences` spans every occurrence of the field, and is empty if the field is not set.
  void WriteField(const FieldLayout& field, absl::string_view occurrences) {
    const bool is_single = field.cardinality == Cardinality::kSingle;
    wire::Field value;
    if (is_single && !occurrences.empty()) wire::Reader(occurrences).Next(value);
    if (field.inlined) {
      WriteMembers(*field.message, value.bytes);
      return;
    }
    out_ += field.json_key;
    if (occurrences.empty() && (field.optional || !is_single)) {
      out_ += "null";
    } else if (is_single) {
      WriteValue(field, value);
    } else {
      WriteItems(field, occurrences);
    }
    out_ += ',';
  }

  void WriteItems(const FieldLayout& field, absl::string_view occurrences) {
    const bool is_map = field.cardinality == Cardinality::kMap;
    out_ += is_map ? '{' : '[';
    wire::Reader reader(occurrences);
    for (wire::Field item; reader.Next(item);) {
      if (item.number != field.number) continue;
      if (is_map) {
        const auto entry = PartsOf(item.bytes);
        AppendJsonString(entry[kEntryKey].bytes, out_);
        out_ += ':';
        WriteItem(field, entry[kEntryValue]);
      } else if (!item.bytes.empty() && field.descriptor->is_packable()) {
        WritePacked(field, item.bytes);
      } else {
        WriteItem(field, item);
      }
    }
    Close(is_map ? '}' : ']');
  }

  void WritePacked(const FieldLayout& field, absl::string_view items) {
    if (field.type == ValueType::kDouble) {
      for (; items.size() >= sizeof(double); items.remove_prefix(sizeof(double))) {
        WriteItem(field, {.whole = items.substr(0, sizeof(double))});
      }
      return;
    }
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(items.data()),
                                                 static_cast<int>(items.size()));
    for (wire::Field item; input.ReadVarint64(&item.varint);) WriteItem(field, item);
  }

  void WriteItem(const FieldLayout& field, const wire::Field& item) {
    WriteValue(field, item);
    out_ += ',';
  }

  void WriteValue(const FieldLayout& field, const wire::Field& value) {
    switch (field.type) {
      case ValueType::kString:
        AppendJsonString(value.bytes, out_);
        break;
      case ValueType::kBool:
        out_ += value.varint != 0 ? "true" : "false";
        break;
      case ValueType::kInt32:
        WriteInteger(static_cast<int32_t>(value.varint));
        break;
      case ValueType::kInt64:
        WriteInteger(static_cast<int64_t>(value.varint));
        break;
      case ValueType::kDouble:
        WriteDouble(value.whole);
        break;
      case ValueType::kBytes:
        AppendJsonString(absl::Base64Escape(value.bytes), out_);
        break;
      case ValueType::kQuantity: {
        const absl::string_view text = wire::Bytes(value.bytes, {kWrappedValue});
        AppendJsonString(text.empty() ? "0" : text, out_);
        break;
      }
      case ValueType::kTime:
      case ValueType::kMicroTime:
        WriteTime(value.bytes, field.type == ValueType::kMicroTime);
        break;
      case ValueType::kIntOrString:
        WriteIntOrString(value.bytes);
        break;
      case ValueType::kRawJson:
        if (field.is_union) {
          WriteUnion(*field.message, value.bytes);
        } else {
          WriteRaw(wire::Bytes(value.bytes, {kWrappedValue}));
        }
        break;
      case ValueType::kObject:
        WriteMessage(*field.message, value.bytes,
                     field.written_with_type_meta ? TypeMeta::kInclude : TypeMeta::kOmit);
        break;
      case ValueType::kList:
      case ValueType::kMap:
        break;  // A FieldLayout has the type of its items.
    }
  }

  // Writes the union's last declared field that is set. A union with no field set is false if it
  // may be a boolean, and otherwise null.
  void WriteUnion(const MessageLayout& layout, absl::string_view bytes) {
    absl::string_view if_unset = "null";
    for (size_t left = layout.fields().size(); left > 0; --left) {
      const FieldLayout& field = layout.fields()[left - 1];
      if (field.type == ValueType::kBool) if_unset = "false";
      const wire::Field value = wire::Find(bytes, {field.number});
      if (value.number == 0) continue;
      if (field.cardinality == Cardinality::kList) {
        WriteItems(field, bytes);
      } else {
        WriteValue(field, value);
      }
      return;
    }
    absl::StrAppend(&out_, if_unset);
  }

  // `encoded` ends in the double's eight bytes, or is empty if the field is not set. JSON has no
  // number for an infinity or a NaN, so those are written as null.
  void WriteDouble(absl::string_view encoded) {
    double number = 0;
    if (encoded.size() >= sizeof number) {
      std::memcpy(&number, encoded.end() - sizeof number, sizeof number);
    }
    out_ += std::isfinite(number) ? WriteJson(number) : "null";
  }

  void WriteInteger(int64_t number) {
    char text[24];
    const char* end = std::to_chars(text, std::end(text), number).ptr;
    out_.append(text, end - text);
  }

  void WriteIntOrString(absl::string_view bytes) {
    const auto parts = PartsOf(bytes);
    if (parts[kIntOrStringType].varint == 0) {
      WriteInteger(static_cast<int32_t>(parts[kIntOrStringInteger].varint));
    } else {
      AppendJsonString(parts[kIntOrStringText].bytes, out_);
    }
  }

  void WriteTime(absl::string_view bytes, bool microseconds) {
    const auto parts = PartsOf(bytes);
    const auto seconds = static_cast<int64_t>(parts[kTimestampSeconds].varint);
    if (bytes.empty() || seconds < kFirstSecond || seconds > kLastSecond) {
      out_ += "null";
      return;
    }
    const absl::CivilSecond time = absl::CivilSecond(1970) + seconds;
    char text[] = "\"YYYY-MM-DDThh:mm:ss.uuuuuu";
    PutDigits(text + 1, 4, time.year());
    PutDigits(text + 6, 2, time.month());
    PutDigits(text + 9, 2, time.day());
    PutDigits(text + 12, 2, time.hour());
    PutDigits(text + 15, 2, time.minute());
    PutDigits(text + 18, 2, time.second());
    PutDigits(text + 21, 6, static_cast<int64_t>(parts[kTimestampNanos].varint / 1000));
    constexpr size_t kBytesToSeconds = 20;
    constexpr size_t kBytesToMicroseconds = 27;
    out_.append(text, microseconds ? kBytesToMicroseconds : kBytesToSeconds);
    out_ += "Z\"";
  }

  // A gRPC client can store any bytes as raw JSON, and they must not break the text around them.
  void WriteRaw(absl::string_view raw) {
    // Each message around the value is an object, which may stand in a list or a map.
    const int max_nesting = std::min(kMaxRawNesting, kMaxNesting - 3 * depth_);
    if (!IsValidJson(raw, max_nesting)) {
      out_ += "null";
      return;
    }
    const auto start = static_cast<std::ptrdiff_t>(out_.size());
    out_.append(raw.data(), raw.size());
    std::replace_if(
        out_.begin() + start, out_.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  }

  void Close(char bracket) {
    if (out_.back() == ',') {
      out_.back() = bracket;
    } else {
      out_ += bracket;
    }
  }

  std::string& out_;
  int depth_ = 0;  // How many messages are open.
};

void AppendSerialised(const Message& prototype, absl::string_view bytes, TypeMeta type_meta,
                      std::string& out) {
  if (prototype.GetDescriptor() != v1::CustomObject::descriptor()) {
    Transcoder(out).WriteMessage(MessageLayout::Of(*prototype.GetDescriptor()), bytes, type_meta);
    return;
  }
  const auto append_metadata = [&out](absl::string_view metadata) {
    AppendSerialised(v1::ObjectMeta::default_instance(), metadata, TypeMeta::kOmit, out);
  };
  AppendCustomJson(bytes, append_metadata, out);
}

template <typename Source>
Json WriteAndParse(const Source& source) {
  std::string text;
  AppendJson(source, text);
  absl::StatusOr<Json> json = ParseJson(text);
  if (!json.ok()) Die(absl::StrCat("the codec wrote bad JSON: ", json.status().message()));
  return *std::move(json);
}

}  // namespace

void AppendJson(const Object& object, std::string& out, TypeMeta type_meta) {
  AppendSerialised(object.kind().prototype(), object.bytes(), type_meta, out);
}

void AppendJson(const Message& message, std::string& out, TypeMeta type_meta) {
  AppendSerialised(message, Encode(message), type_meta, out);
}

Json ToJson(const Object& object) { return WriteAndParse(object); }

Json ToJson(const Message& message) { return WriteAndParse(message); }

const Json& JsonOfEmptyMessage(const Message& prototype) {
  static std::mutex mutex;
  static auto* const cache = new absl::node_hash_map<const Message*, Json>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = cache->try_emplace(&prototype);
  if (is_new) entry->second = ToJson(prototype);
  return entry->second;
}

}  // namespace pinnace
