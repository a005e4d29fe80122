#include "tools/local/client_files.h"

#include <system_error>

#include <absl/strings/ascii.h>

#include "libs/base/files.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ReadLine(const fs::path& path) {
  absl::StatusOr<std::string> text = ReadFile(path);
  if (text.ok()) absl::StripAsciiWhitespace(&*text);
  return text;
}

}  // namespace

absl::StatusOr<std::string> ReadAddresses(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder / kAddressFile, error) && !error) return NoClusterError(folder);
  const bool has_several = fs::exists(folder / kAddressesFile, error);
  return ReadLine(folder / (has_several ? kAddressesFile : kAddressFile));
}

absl::StatusOr<std::string> ReadToken(const fs::path& folder) {
  return ReadLine(folder / kTokenFile);
}

}  // namespace pinnace::local
