#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <google/protobuf/io/coded_stream.h>

#include "libs/base/text.h"
#include "libs/codec/custom_object_json.h"
#include "libs/codec/field_advice.h"
#include "libs/codec/message_layout.h"
#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/object/nested_field.h"
#include "libs/object/quantity.h"
#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using google::protobuf::FieldDescriptor;

constexpr size_t kMaxKeyBytes = 320;
constexpr size_t kMaxProblemsInMessage = 10;

// Where a value goes: one occurrence of a field, at the end of a serialised message.
class Slot {
 public:
  Slot(std::string& bytes, int number) : bytes_(bytes), number_(number) {}

  void SetString(absl::string_view value) const { wire::AppendBytes(bytes_, number_, value); }
  void SetBool(bool value) const { SetInteger(value ? 1 : 0); }
  void SetInteger(int64_t value) const {
    wire::AppendVarint(bytes_, number_, static_cast<uint64_t>(value));
  }
  void SetDouble(double value) const {
    using google::protobuf::io::CodedOutputStream;
    uint8_t field[16];
    const uint32_t tag = static_cast<uint32_t>(number_) << wire::kWireTypeBits | wire::kFixed64;
    uint8_t* end = CodedOutputStream::WriteTagToArray(tag, field);
    end = CodedOutputStream::WriteLittleEndian64ToArray(std::bit_cast<uint64_t>(value), end);
    bytes_.append(field, end);
  }
  void SetMessage(const Message& value) const { SetString(Encode(value)); }
  // Sets the string inside a message that has no other field.
  void SetWrapped(absl::string_view value) const {
    const wire::NestedField wrapper(bytes_, number_, value.size());
    wire::AppendBytes(bytes_, /*number=*/1, value);
    wrapper.Close();
  }

 private:
  std::string& bytes_;
  int number_;
};

bool IsInt32(const Json& value) {
  return value.is_int64() && std::in_range<int32_t>(value.get_int64());
}

// Parses a time as Go does. Abseil alone is more lenient: it also takes spaces, "infinite-future"
// and short fields.
std::optional<absl::Time> ParseRfc3339(absl::string_view text) {
  constexpr absl::string_view kShortest = "2026-01-31T08:00:00Z";
  if (text.size() < kShortest.size()) return std::nullopt;
  const bool has_full_fields = text[4] == '-' && text[10] == 'T' && text[16] == ':';
  const bool ends_in_zone = text.back() == 'Z' || text[text.size() - 3] == ':';
  if (!has_full_fields || !ends_in_zone) return std::nullopt;
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return std::nullopt;
  return time;
}

// Returns the words for a value of `type`, to follow "expected" in a complaint about `found`.
absl::string_view Expectation(ValueType type, const Json& found) {
  switch (type) {
    case ValueType::kString:
      return "a string";
    case ValueType::kBool:
      return "true or false";
    case ValueType::kInt32:
      return found.is_number() ? "a 32-bit integer with no decimal point" : "an integer";
    case ValueType::kInt64:
      return found.is_number() ? "a 64-bit integer with no decimal point" : "an integer";
    case ValueType::kDouble:
      return "a number";
    case ValueType::kBytes:
      return "a string in base64";
    case ValueType::kQuantity:
      return "a quantity";
    case ValueType::kTime:
      return "a time like 2026-01-31T08:00:00Z";
    case ValueType::kMicroTime:
      return "a time like 2026-01-31T08:00:00.000000Z";
    case ValueType::kIntOrString:
      return "a 32-bit integer or a string";
    case ValueType::kList:
      return "a list";
    case ValueType::kRawJson:
    case ValueType::kObject:
    case ValueType::kMap:
      break;
  }
  return "a map";
}

void StoreZero(ValueType type, const Slot& slot) {
  switch (type) {
    case ValueType::kBool:
    case ValueType::kInt32:
    case ValueType::kInt64:
      slot.SetInteger(0);
      break;
    case ValueType::kDouble:
      slot.SetDouble(0);
      break;
    case ValueType::kQuantity:
      slot.SetWrapped("0");
      break;
    default:
      slot.SetString("");  // An empty message is the same on the wire.
  }
}

// Go's base64 skips line breaks, but no other space, and insists on the padding.
bool StoreBytes(absl::string_view text, const Slot& slot) {
  std::string base64(text);
  std::erase_if(base64, [](char c) { return c == '\r' || c == '\n'; });
  if (base64.size() % 4 != 0 || base64.find_first_of(" \t\v\f.") != std::string::npos) return false;
  std::string bytes;
  if (!absl::Base64Unescape(base64, &bytes)) return false;
  slot.SetString(bytes);
  return true;
}

bool StoreQuantity(absl::string_view text, const Slot& slot) {
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(absl::StripAsciiWhitespace(text));
  if (!quantity.ok()) return false;
  slot.SetWrapped(quantity->ToString());
  return true;
}

bool StoreTime(ValueType type, absl::string_view text, const Slot& slot) {
  const std::optional<absl::Time> time = ParseRfc3339(text);
  if (!time.has_value()) return false;
  if (*time == absl::UniversalEpoch()) {
    StoreZero(type, slot);  // Go's zero time means "not set".
  } else {
    slot.SetMessage(type == ValueType::kTime ? ToTimestamp(*time) : ToMicroTimestamp(*time));
  }
  return true;
}

bool StoreIntOrString(const Json& value, const Slot& slot) {
  constexpr int kStringType = 1;
  v1::IntOrString either;
  if (value.is_string()) {
    either.set_type(kStringType);
    either.set_str_val(std::string(View(value.get_string())));
  } else if (IsInt32(value)) {
    either.set_int_val(static_cast<int32_t>(value.get_int64()));
  } else {
    return false;
  }
  slot.SetMessage(either);
  return true;
}

// Stores `value` in `slot`. Returns false, and stores nothing, unless it is a scalar of `type`.
bool StoreScalar(ValueType type, const Json& value, const Slot& slot) {
  switch (type) {
    case ValueType::kString:
      if (!value.is_string()) return false;
      slot.SetString(View(value.get_string()));
      return true;
    case ValueType::kBool:
      if (!value.is_bool()) return false;
      slot.SetBool(value.get_bool());
      return true;
    case ValueType::kInt32:
      if (!IsInt32(value)) return false;
      slot.SetInteger(value.get_int64());
      return true;
    case ValueType::kInt64:
      if (!value.is_int64()) return false;
      slot.SetInteger(value.get_int64());
      return true;
    case ValueType::kDouble:
      if (!value.is_number()) return false;
      slot.SetDouble(value.to_number<double>());
      return true;
    case ValueType::kBytes:
      if (!value.is_string()) return false;
      return StoreBytes(View(value.get_string()), slot);
    case ValueType::kQuantity:
      if (value.is_number()) return StoreQuantity(WriteJson(value), slot);
      if (!value.is_string()) return false;
      return StoreQuantity(View(value.get_string()), slot);
    case ValueType::kTime:
    case ValueType::kMicroTime:
      if (!value.is_string()) return false;
      return StoreTime(type, View(value.get_string()), slot);
    case ValueType::kIntOrString:
      return StoreIntOrString(value, slot);
    case ValueType::kRawJson:
      slot.SetWrapped(WriteJson(value));
      return true;
    case ValueType::kObject:
    case ValueType::kList:
    case ValueType::kMap:
      break;
  }
  return false;
}

// Returns the field of a union that takes a value like `value`, or null if there is none.
const MemberLayout* FindAlternative(const MessageLayout& layout, const Json& value) {
  for (const FieldLayout& field : layout.fields()) {
    bool fits = value.is_object();
    if (field.cardinality == Cardinality::kList) fits = value.is_array();
    if (field.type == ValueType::kBool) fits = value.is_bool();
    if (fits) return layout.FindMember(field.descriptor->json_name());
  }
  return nullptr;
}

// Turns JSON into a serialised message, and collects the problems that it meets. Parsing those
// bytes is quicker than setting fields by reflection, which copies every value of a map.
class MessageReader {
 public:
  void Read(const Json& json, const MessageLayout& layout) {
    const std::string& name = layout.schema().name();
    if (json.is_object()) {
      ReadMembers(layout, name, json.get_object(), /*parent=*/nullptr);
    } else if (!json.is_null()) {
      NoteWrongValue(FieldPath(""), absl::StrCat("a ", name), json, "");
    }
  }

  const std::string& bytes() const { return bytes_; }
  bool too_deep() const { return too_deep_; }
  std::vector<FieldProblem> TakeProblems() { return std::move(problems_); }

 private:
  // Appends the message in field `number`, whose own fields `read_fields` appends.
  template <typename ReadFields>
  void Nest(int number, const ReadFields& read_fields) {
    if (depth_ == kMaxMessageDepth) too_deep_ = true;
    if (too_deep_) return;
    const wire::NestedField nested(bytes_, number);
    ++depth_;
    read_fields();
    --depth_;
    nested.Close();
  }

  // `name` is the name of the field that holds `object`. At the root, `name` is the kind and
  // `parent` is null.
  void ReadMembers(const MessageLayout& layout, absl::string_view name,
                   const boost::json::object& object, const FieldPath* parent) {
    scopes_.push_back({&layout.schema(), &object, name});
    for (const auto& source : object) {
      const absl::string_view key = Truncate(View(source.key()), kMaxKeyBytes);
      const Json& value = source.value();
      const FieldPath path = parent == nullptr ? FieldPath(key) : parent->Child(key);
      if (const MemberLayout* member = layout.FindMember(key)) {
        if (!value.is_null()) ReadInlined(*member, member->inlined_through, value, path);
      } else if (!IsTypeMeta(layout.schema(), key)) {
        NoteUnknownField(path, key);
      } else if (!value.is_string() && !value.is_null()) {
        NoteWrongValue(path, "a string", value, "");
      }
    }
    scopes_.pop_back();
  }

  // Reads a member inside the inlined messages `holders`. A holder is written once for each of its
  // members, and protobuf merges those.
  void ReadInlined(const MemberLayout& member, absl::Span<const FieldDescriptor* const> holders,
                   const Json& value, const FieldPath& path) {
    if (holders.empty()) {
      ReadMember(member, value, path);
      return;
    }
    Nest(holders.front()->number(), [&] { ReadInlined(member, holders.subspan(1), value, path); });
  }

  void ReadMember(const MemberLayout& member, const Json& value, const FieldPath& path) {
    const int number = member.field->number;
    const Cardinality cardinality = member.field->cardinality;
    if (cardinality == Cardinality::kSingle) {
      ReadValue(member, value, path, number);
    } else if (cardinality == Cardinality::kList && value.is_array()) {
      int index = 0;
      for (const Json& item : value.get_array()) {
        ReadValue(member, item, path.Index(index), number);
        ++index;
      }
    } else if (cardinality == Cardinality::kMap && value.is_object()) {
      for (const auto& entry : value.get_object()) ReadMapEntry(member, entry, path);
    } else if (HasRoomForWrongValue()) {
      const Schema& collection = *member.schema->schema;
      NoteWrongValue(path, Expectation(collection.type(), value), value,
                     AdviseOnWrongShape(collection, value));
    }
  }

  void ReadMapEntry(const MemberLayout& member, const boost::json::key_value_pair& source,
                    const FieldPath& map_path) {
    constexpr int kKeyNumber = 1;
    constexpr int kValueNumber = 2;
    const absl::string_view key = View(source.key());
    const absl::string_view shown_key = Truncate(key, kMaxKeyBytes);
    const ValueType type = member.field->type;
    const bool takes_blocks = type == ValueType::kObject || type == ValueType::kRawJson;
    // Kubernetes names an unknown field in a map's value with dots alone.
    const FieldPath path = takes_blocks ? map_path.Child(shown_key) : map_path.Key(shown_key);
    if (source.value().is_structured() && !takes_blocks) {
      NoteWrongValue(path, Expectation(type, source.value()), source.value(),
                     AdviseOnBlockInMap(scopes_.back(), *member.schema, key));
      return;
    }
    Nest(member.field->number, [&] {
      wire::AppendBytes(bytes_, kKeyNumber, key);
      ReadValue(member, source.value(), path, kValueNumber);
    });
  }

  // Reads the value of a singular field, or one item of a list or a map, into field `number`.
  void ReadValue(const MemberLayout& member, const Json& value, const FieldPath& path, int number) {
    const FieldLayout& field = *member.field;
    const Slot slot(bytes_, number);
    if (value.is_null()) {
      StoreZero(field.type, slot);
    } else if (field.is_union) {
      Nest(number, [&] { ReadUnion(*field.message, value, path); });
    } else if (field.type == ValueType::kObject && value.is_object()) {
      Nest(number,
           [&] { ReadMembers(*field.message, member.schema->name, value.get_object(), &path); });
    } else if (!StoreScalar(field.type, value, slot) && HasRoomForWrongValue()) {
      NoteWrongValue(path, Expectation(field.type, value), value,
                     AdviseOnWrongType(*member.schema->schema, value));
    }
  }

  // A union that may be a boolean is true when it holds an object, and refuses a value of another
  // type. The other unions read such a value as unset. Both follow Kubernetes.
  void ReadUnion(const MessageLayout& layout, const Json& value, const FieldPath& path) {
    const MemberLayout* alternative = FindAlternative(layout, value);
    const MemberLayout* flag = FindAlternative(layout, Json(true));
    if (alternative == nullptr) {
      if (flag != nullptr) NoteWrongValue(path, "a map, true or false", value, "");
      return;
    }
    if (flag != nullptr && alternative != flag) Slot(bytes_, flag->field->number).SetBool(true);
    ++open_unions_;
    ReadMember(*alternative, value, path);
    --open_unions_;
  }

  void NoteUnknownField(const FieldPath& path, absl::string_view key) {
    if (open_unions_ > 0 || unknown_fields_ >= kMaxProblems) return;
    ++unknown_fields_;
    problems_.push_back({FieldProblem::Type::kUnknownField, path.ToString(), "unknown field",
                         AdviseOnUnknownField(scopes_, key)});
  }

  bool HasRoomForWrongValue() const { return wrong_values_ < kMaxProblems; }

  void NoteWrongValue(const FieldPath& path, absl::string_view expected, const Json& found,
                      std::string fix) {
    if (!HasRoomForWrongValue()) return;
    ++wrong_values_;
    problems_.push_back({FieldProblem::Type::kWrongValue, path.ToString(),
                         absl::StrCat("expected ", expected, ", found ", DescribeValue(found)),
                         std::move(fix)});
  }

  std::string bytes_;
  int depth_ = 0;  // How many messages are open in `bytes_`.
  bool too_deep_ = false;
  int open_unions_ = 0;
  std::vector<FieldScope> scopes_;  // The objects from the root to the one being read.
  std::vector<FieldProblem> problems_;
  size_t unknown_fields_ = 0;
  size_t wrong_values_ = 0;
};

// Moves `found` into `problems`, unless that is null, and fails if it has any wrong value.
absl::Status RefuseWrongValues(absl::string_view kind, std::vector<FieldProblem> found,
                               std::vector<FieldProblem>* problems) {
  std::vector<std::string> refusals;
  for (FieldProblem& problem : found) {
    if (problem.type == FieldProblem::Type::kWrongValue) refusals.push_back(problem.ToString());
    if (problems != nullptr) problems->push_back(std::move(problem));
  }
  if (refusals.empty()) return absl::OkStatus();
  if (refusals.size() > kMaxProblemsInMessage) {
    refusals.resize(kMaxProblemsInMessage);
    refusals.emplace_back("and more");
  }
  constexpr size_t kLongestKind = 63;
  return BadRequestError(absl::StrCat("cannot be handled as a ",
                                      Printable(Truncate(kind, kLongestKind)), ": ",
                                      absl::StrJoin(refusals, ", ")));
}

}  // namespace

std::string FieldProblem::ToString() const {
  return absl::StrCat(path, path.empty() ? "" : ": ", what, fix.empty() ? "" : "; ", fix);
}

absl::Status FromJson(const Json& json, Message& message, std::vector<FieldProblem>* problems) {
  if (auto* custom = dynamic_cast<v1::CustomObject*>(&message)) {
    custom->Clear();
    std::vector<FieldProblem> found = ReadCustomJson(json, *custom);
    return RefuseWrongValues(custom->kind(), std::move(found), problems);
  }
  MessageReader reader;
  reader.Read(json, MessageLayout::Of(*message.GetDescriptor()));
  absl::Status decoded = Decode(reader.bytes(), message);
  if (reader.too_deep()) return NestedTooDeeplyError(message);
  const absl::Status refusal =
      RefuseWrongValues(message.GetDescriptor()->name(), reader.TakeProblems(), problems);
  return refusal.ok() ? decoded : refusal;
}

}  // namespace pinnace
