#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

// The files that a client reads from a cluster's folder, whether `pinnace up` or compose made it.
namespace pinnace::local {

// HOST:PORT of the gRPC API.
inline constexpr char kAddressFile[] = "address";
// The gRPC addresses of all api-servers, separated by commas. It exists only if there are several.
inline constexpr char kAddressesFile[] = "addresses";
inline constexpr char kCaFile[] = "ca.crt";
inline constexpr char kTokenFile[] = "token";

// `pinnace up` leaves its settings in the folder, and compose leaves a mark. A folder with neither
// is only a client's.
inline constexpr char kSettingsFile[] = "pinnace.json";
inline constexpr char kComposeMarkFile[] = "made-by-compose";

// Returns the api-servers' gRPC addresses, separated by commas.
absl::StatusOr<std::string> ReadAddresses(const std::filesystem::path& folder);

// Returns the administrator's bearer token.
absl::StatusOr<std::string> ReadToken(const std::filesystem::path& folder);

}  // namespace pinnace::local
