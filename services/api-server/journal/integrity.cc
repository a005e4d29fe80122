#include "services/api-server/journal/integrity.h"

#include <array>

#include <absl/container/flat_hash_map.h>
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

absl::flat_hash_map<std::string, const Kind*> KindsByStoredName() {
  absl::flat_hash_map<std::string, const Kind*> kinds;
  for (const Kind* kind : BuiltInKinds()) kinds[kind->QualifiedPlural()] = kind;
  return kinds;
}

absl::string_view MetadataText(const std::string& bytes, int field) {
  return wire::Bytes(bytes, {kMetadataField, field});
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
  if (bytes.empty()) {
    return *this;  // zlib would take a null pointer as an order to start again.
  }
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  value_ = static_cast<uint32_t>(crc32_z(value_, data, bytes.size()));
  return *this;
}

const Kind* StoredKind(absl::string_view qualified_plural) {
  static const absl::flat_hash_map<std::string, const Kind*> kKinds = KindsByStoredName();
  const auto found = kKinds.find(qualified_plural);
  return found == kKinds.end() ? nullptr : found->second;
}

Revision RevisionIn(const std::string& bytes) {
  const absl::string_view text = MetadataText(bytes, v1::ObjectMeta::kResourceVersionFieldNumber);
  Revision revision = 0;
  return absl::SimpleAtoi(text, &revision) ? revision : 0;
}

bool IsWellFormed(absl::string_view kind, absl::string_view ns, absl::string_view name,
                  const std::string& bytes) {
  const Kind* known = StoredKind(kind);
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
