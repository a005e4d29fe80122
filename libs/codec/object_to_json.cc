#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>
#include <google/protobuf/io/coded_stream.h>

#include "libs/base/log.h"
#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/wire.h"
#include "libs/schema/schema.h"

namespace pinnace {
namespace {

// Leaves room for the object, list or watch event around a piece of raw JSON.
constexpr int kMaxRawNesting = kMaxNesting - 100;

// The times that have a four-digit year, less Go's zero time.
constexpr int64_t kFirstSecond = -62'135'596'799;
constexpr int64_t kLastSecond = 253'402'300'799;

// The first three fields of a small message, by number.
std::array<wire::Field, 4> PartsOf(absl::string_view message) {
  std::array<wire::Field, 4> parts;
  wire::Reader reader(message);
  for (wire::Field part; reader.Next(part);) {
    if (part.number > 0 && part.number < 4) parts[part.number] = part;
  }
  return parts;
}

void PutDigits(char* at, int width, int64_t number) {
  for (; width > 0; number /= 10) at[--width] = static_cast<char>('0' + number % 10);
}

// Turns serialised messages into JSON. Each value is followed by a comma, and a closing bracket
// takes the place of the last one.
class Transcoder {
 public:
  explicit Transcoder(std::string& out) : out_(out) {}

  void WriteRoot(const Schema& schema, absl::string_view bytes, TypeMeta type_meta) {
    out_ += '{';
    if (type_meta == TypeMeta::kInclude && !schema.api_version().empty()) {
      absl::StrAppend(&out_, R"("kind":")", schema.name(), R"(","apiVersion":")",
                      schema.api_version(), "\",");
    }
    WriteMembers(schema, bytes);
    Close('}');
  }

 private:
  // The wire has fields by number and JSON in declared order, so first note where each one lies.
  void WriteMembers(const Schema& schema, absl::string_view bytes) {
    const char* begins[Schema::kMaxDeclaredFields];
    const char* ends[Schema::kMaxDeclaredFields];
    uint64_t present = 0;
    wire::Reader reader(bytes);
    for (wire::Field value; reader.Next(value);) {
      const int index = schema.IndexOf(value.number);
      if (index < 0) continue;
      if ((present >> index & 1) == 0) begins[index] = value.whole.begin();
      ends[index] = value.whole.end();
      present |= uint64_t{1} << index;
    }
    const absl::Span<const FieldSchema> fields = schema.declared_fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      if ((present >> i & 1) != 0) {
        WriteField(fields[i], absl::string_view(begins[i], ends[i] - begins[i]));
      } else if (fields[i].written_when_unset) {
        WriteField(fields[i], {});
      }
    }
  }

  // `run` spans every occurrence of the field, and is empty if it is not set.
  void WriteField(const FieldSchema& field, absl::string_view run) {
    wire::Field value;
    if (field.shape == Shape::kSingle && !run.empty()) wire::Reader(run).Next(value);
    if (field.inlined) {
      WriteMembers(*field.message, value.bytes);
      return;
    }
    out_ += field.json_key;
    if (run.empty() && (field.optional || field.shape != Shape::kSingle)) {
      out_ += "null";
    } else if (field.shape == Shape::kSingle) {
      WriteValue(field, value);
    } else {
      WriteItems(field, run);
    }
    out_ += ',';
  }

  void WriteItems(const FieldSchema& field, absl::string_view run) {
    const bool is_map = field.shape == Shape::kMap;
    const int number = field.descriptor->number();
    out_ += is_map ? '{' : '[';
    wire::Reader reader(run);
    for (wire::Field item; reader.Next(item);) {
      if (item.number != number) continue;
      if (is_map) {
        const auto entry = PartsOf(item.bytes);
        AppendJsonString(entry[1].bytes, out_);
        out_ += ':';
        WriteItem(field, entry[2]);
      } else if (!item.bytes.empty() && field.descriptor->is_packable()) {
        WritePacked(field, item.bytes);
      } else {
        WriteItem(field, item);
      }
    }
    Close(is_map ? '}' : ']');
  }

  void WritePacked(const FieldSchema& field, absl::string_view varints) {
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(varints.data()),
                                                 static_cast<int>(varints.size()));
    for (wire::Field item; input.ReadVarint64(&item.varint);) WriteItem(field, item);
  }

  void WriteItem(const FieldSchema& field, const wire::Field& item) {
    WriteValue(field, item);
    out_ += ',';
  }

  void WriteValue(const FieldSchema& field, const wire::Field& value) {
    switch (field.type) {
      case ValueType::kString:
        return AppendJsonString(value.bytes, out_);
      case ValueType::kBool:
        out_ += value.varint != 0 ? "true" : "false";
        return;
      case ValueType::kInt32:
        return WriteInteger(static_cast<int32_t>(value.varint));
      case ValueType::kInt64:
        return WriteInteger(static_cast<int64_t>(value.varint));
      case ValueType::kBytes:
        return AppendJsonString(absl::Base64Escape(value.bytes), out_);
      case ValueType::kQuantity: {
        const absl::string_view text = wire::Bytes(value.bytes, {1});
        return AppendJsonString(text.empty() ? "0" : text, out_);
      }
      case ValueType::kTime:
      case ValueType::kMicroTime:
        return WriteTime(value.bytes, field.type == ValueType::kMicroTime);
      case ValueType::kIntOrString:
        return WriteIntOrString(value.bytes);
      case ValueType::kRawJson:
        return WriteRaw(wire::Bytes(value.bytes, {1}));
      case ValueType::kMessage:
        // Of the kinds that nest in another, Kubernetes names only a StatefulSet's claims.
        return WriteRoot(*field.message, value.bytes,
                         field.message->name() == "PersistentVolumeClaim" ? TypeMeta::kInclude
                                                                          : TypeMeta::kOmit);
    }
  }

  void WriteInteger(int64_t number) {
    char text[24];
    out_.append(text, std::to_chars(text, std::end(text), number).ptr - text);
  }

  void WriteIntOrString(absl::string_view bytes) {
    const auto parts = PartsOf(bytes);
    if (parts[1].varint == 0) {
      WriteInteger(static_cast<int32_t>(parts[2].varint));
    } else {
      AppendJsonString(parts[3].bytes, out_);
    }
  }

  void WriteTime(absl::string_view bytes, bool microseconds) {
    const auto parts = PartsOf(bytes);
    const auto seconds = static_cast<int64_t>(parts[1].varint);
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
    PutDigits(text + 21, 6, static_cast<int64_t>(parts[2].varint / 1000));
    out_.append(text, microseconds ? 27 : 20);
    out_ += "Z\"";
  }

  // A gRPC client can store any bytes here, and they must not break the text around them.
  void WriteRaw(absl::string_view raw) {
    if (!IsValidJson(raw, kMaxRawNesting)) {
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
};

template <typename Source>
Json Reparsed(const Source& source) {
  std::string text;
  AppendJson(source, text);
  absl::StatusOr<Json> json = ParseJson(text);
  if (!json.ok()) Die(absl::StrCat("the codec wrote bad JSON: ", json.status().message()));
  return *std::move(json);
}

}  // namespace

void AppendJson(const Object& object, std::string& out, TypeMeta type_meta) {
  Transcoder(out).WriteRoot(Schema::Of(object.kind()), object.bytes(), type_meta);
}

void AppendJson(const Message& message, std::string& out, TypeMeta type_meta) {
  Transcoder(out).WriteRoot(Schema::Of(message), Encode(message), type_meta);
}

Json ToJson(const Object& object) { return Reparsed(object); }

Json ToJson(const Message& message) { return Reparsed(message); }

}  // namespace pinnace
