#include "services/api-server/journal/integrity.h"

#include <array>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <zlib.h>

#include "libs/object/kind_set.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kLongestNameShown = 253;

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
  const Kind* known = BuiltInKinds().FindByQualifiedPlural(kind);
  if (known == nullptr || !Decode(bytes, *known->NewMessage()).ok()) return false;
  const Object object(*known, bytes);
  return object.ns() == ns && object.name() == name && object.revision() > 0;
}

std::string NameStoredObject(absl::string_view kind, absl::string_view ns, absl::string_view name) {
  const auto shown = [](absl::string_view part) {
    return absl::CHexEscape(part.substr(0, kLongestNameShown));
  };
  return absl::StrCat(shown(kind), " ", shown(ns), ns.empty() ? "" : "/", shown(name));
}

}  // namespace pinnace::api_server
