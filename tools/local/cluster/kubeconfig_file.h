#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// A kubeconfig names a cluster in three lists: clusters, users and contexts.
namespace pinnace::local {

inline constexpr char kKubeconfigFile[] = "kubeconfig";
inline constexpr char kDefaultContext[] = "pinnace";

// What kubectl needs to reach a cluster as its administrator.
struct HttpsAccess {
  std::string server;   // https://HOST:PORT
  std::string ca_data;  // The PEM, in base64.
  std::string token;

  friend bool operator==(const HttpsAccess&, const HttpsAccess&) = default;
};

// A cluster's own kubeconfig, in its folder.
std::string FormatKubeconfig(const HttpsAccess& access);
absl::StatusOr<HttpsAccess> ReadHttpsAccess(const std::filesystem::path& folder);

// Anyone's kubeconfig. An empty text is one with no entries.
absl::StatusOr<Json> ParseKubeconfig(absl::string_view text);

struct KubeconfigMerge {
  HttpsAccess access;
  std::string folder;  // Recorded in the cluster's entry.
  std::string name = kDefaultContext;
  bool make_current = false;
};

// `config`, which ParseKubeconfig() gave, with a cluster, a user and a context of that name.
// Entries that have the name already are brought up to date if they have this cluster's CA or came
// from its folder, and keep their other settings. If they are another cluster's, that is
// AlreadyExists.
absl::StatusOr<Json> MergeKubeconfig(Json config, const KubeconfigMerge& merge);

}  // namespace pinnace::local
