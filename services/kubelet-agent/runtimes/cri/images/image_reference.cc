#include "services/kubelet-agent/runtimes/cri/images/image_reference.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr size_t kMaxRepositoryBytes = 255;
constexpr size_t kMaxTagBytes = 128;
constexpr char kLowerAlphanumerics[] = "abcdefghijklmnopqrstuvwxyz0123456789";

bool IsMadeOf(absl::string_view text, absl::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == text.npos;
}

bool IsHex(absl::string_view text, size_t digits) {
  return text.size() == digits && IsMadeOf(text, "0123456789abcdef");
}

bool IsDigest(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(':', 1));
  const auto& [algorithm, hash] = parts;
  return (algorithm == "sha256" && IsHex(hash, 64)) || (algorithm == "sha384" && IsHex(hash, 96)) ||
         (algorithm == "sha512" && IsHex(hash, 128));
}

bool IsTag(absl::string_view text) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  return !text.empty() && text.size() <= kMaxTagBytes && text[0] != '.' && text[0] != '-' &&
         absl::c_all_of(text, allowed);
}

bool IsHostLabel(absl::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' &&
         absl::c_all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
}

// Whether `text` is HOST or HOST:PORT, where the host may be an IPv6 address in brackets.
bool IsRegistry(absl::string_view text) {
  if (const size_t colon = text.rfind(':'); colon != text.npos && text.back() != ']') {
    if (!IsMadeOf(text.substr(colon + 1), "0123456789")) return false;
    text = text.substr(0, colon);
  }
  if (absl::StartsWith(text, "[") && absl::EndsWith(text, "]")) {
    return IsMadeOf(text.substr(1, text.size() - 2), "0123456789abcdefABCDEF:");
  }
  for (const absl::string_view label : absl::StrSplit(text, '.')) {
    if (!IsHostLabel(label)) return false;
  }
  return true;
}

// Whether `text` is words of lower-case letters and digits, joined by ".", "_", "__" or any number
// of "-".
bool IsPathComponent(absl::string_view text) {
  if (text.empty() || !absl::ascii_isalnum(text.front()) || !absl::ascii_isalnum(text.back())) {
    return false;
  }
  for (const absl::string_view joint :
       absl::StrSplit(text, absl::ByAnyChar(kLowerAlphanumerics), absl::SkipEmpty())) {
    if (joint != "." && joint != "_" && joint != "__" && !IsMadeOf(joint, "-")) return false;
  }
  return true;
}

bool LooksLikeRegistry(absl::string_view text) {
  return text == "localhost" || text.find_first_of(".:") != text.npos ||
         absl::c_any_of(text, absl::ascii_isupper);
}

absl::Status CheckRepository(absl::string_view text) {
  if (text.size() > kMaxRepositoryBytes) {
    return absl::InvalidArgumentError("a repository's name has at most 255 characters");
  }
  if (absl::c_any_of(text, absl::ascii_isupper)) {
    return absl::InvalidArgumentError("a repository's name must be in lower case");
  }
  for (const absl::string_view component : absl::StrSplit(text, '/')) {
    if (!IsPathComponent(component)) {
      return absl::InvalidArgumentError(
          "a repository's name is made of letters and digits, joined by '.', '_', '-' or '/'");
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string ImageReference::ToString() const {
  return absl::StrCat(registry, "/", repository, tag.empty() ? "" : ":", tag,
                      digest.empty() ? "" : "@", digest);
}

absl::StatusOr<ImageReference> ParseImageReference(absl::string_view text) {
  constexpr size_t kImageIdDigits = 64;
  if (IsHex(text, kImageIdDigits)) {
    return absl::InvalidArgumentError("that is an image's id: give its name");
  }
  ImageReference image{.registry = "docker.io"};

  if (const size_t at = text.find('@'); at != text.npos) {
    image.digest = std::string(text.substr(at + 1));
    text = text.substr(0, at);
    if (!IsDigest(image.digest)) {
      return absl::InvalidArgumentError("a digest is sha256: and 64 lower-case hexadecimal digits");
    }
  }
  const size_t slash = text.find('/');
  if (slash != text.npos && LooksLikeRegistry(text.substr(0, slash))) {
    image.registry = std::string(text.substr(0, slash));
    text.remove_prefix(slash + 1);
    if (!IsRegistry(image.registry)) {
      return absl::InvalidArgumentError("a registry is HOST or HOST:PORT, with no scheme");
    }
  }
  if (const size_t colon = text.find(':'); colon != text.npos) {
    image.tag = std::string(text.substr(colon + 1));
    text = text.substr(0, colon);
    if (!IsTag(image.tag)) {
      return absl::InvalidArgumentError(
          "a tag is 1 to 128 letters, digits, '_', '.' and '-', and begins with neither of the "
          "last two");
    }
  }
  if (absl::Status status = CheckRepository(text); !status.ok()) return status;

  if (image.registry == "index.docker.io") image.registry = "docker.io";
  const bool official = image.registry == "docker.io" && !absl::StrContains(text, '/');
  image.repository = absl::StrCat(official ? "library/" : "", text);
  if (image.tag.empty() && image.digest.empty()) image.tag = "latest";
  return image;
}

}  // namespace pinnace::kubelet_agent
