#include "services/api-server/journal/integrity.h"

#include <array>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <zlib.h>

#include "libs/codec/custom_object_json.h"
#include "libs/object/custom_kinds.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kLongestNameShown = 253;

// Whether the JSON text in a custom object can go into replies as it is.
bool HoldsSoundJson(const Object& custom) {
  const absl::string_view content = custom.spec_bytes();
  const bool is_bare_object =
      content == "{}" || (absl::StartsWith(content, "{\"") && absl::EndsWith(content, "}"));
  return is_bare_object && ContentOf(custom.As<v1::CustomObject>()).ok();
}

}  // namespace

Checksum& Checksum::Add(uint64_t number) {
  std::array<unsigned char, sizeof number> little_endian;
  for (unsigned char& byte : little_endian) {
    byte = static_cast<unsigned char>(number);
    number >>= 8;
  }
  value_ = static_cast<uint32_t>(crc32_z(value_, little_endian.data(), little_endian.size()));
  return *this;
}

Checksum& Checksum::Add(absl::string_view bytes) {
  Add(bytes.size());
  // zlib would take a null pointer as a request to reset the checksum.
  if (bytes.empty()) return *this;
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  value_ = static_cast<uint32_t>(crc32_z(value_, data, bytes.size()));
  return *this;
}

Revision RevisionIn(const std::string& bytes) {
  const absl::string_view text =
      wire::Bytes(bytes, {kMetadataField, v1::ObjectMeta::kResourceVersionFieldNumber});
  Revision revision = 0;
  return absl::SimpleAtoi(text, &revision) ? revision : 0;
}

bool IsWellFormed(absl::string_view kind, absl::string_view ns, absl::string_view name,
                  const std::string& bytes) {
  const Kind* known = FindKindOfStored(kind, bytes);
  if (known == nullptr || !Decode(bytes, *known->NewMessage()).ok()) return false;
  const Object object(*known, bytes);
  if (known->custom() && !HoldsSoundJson(object)) return false;
  return object.ns() == ns && object.name() == name && object.revision() > 0;
}

std::string NameStoredObject(absl::string_view kind, absl::string_view ns, absl::string_view name) {
  const auto shown = [](absl::string_view part) {
    return absl::CHexEscape(part.substr(0, kLongestNameShown));
  };
  return absl::StrCat(shown(kind), " ", shown(ns), ns.empty() ? "" : "/", shown(name));
}

}  // namespace pinnace::api_server
