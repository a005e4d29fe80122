#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// The content of kubeconfigs. Each names a cluster in three lists: clusters, users and contexts.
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

// Returns the text of a cluster's own kubeconfig.
std::string FormatKubeconfig(const HttpsAccess& access);
// Reads the cluster's own kubeconfig from its folder.
absl::StatusOr<HttpsAccess> ReadHttpsAccess(const std::filesystem::path& folder);

// Parses any kubeconfig. An empty text is a kubeconfig with no entries.
absl::StatusOr<Json> ParseKubeconfig(absl::string_view text);

struct KubeconfigMerge {
  HttpsAccess access;
  std::string folder;  // The cluster's folder, which is recorded in the cluster's entry.
  std::string name = kDefaultContext;
  bool make_current = false;
};

// Returns `config`, from ParseKubeconfig(), with a cluster, a user and a context named
// `merge.name`. Entries that have the name already are brought up to date if they have this
// cluster's CA or came from its folder, and keep their other settings. If they are another
// cluster's, the error is AlreadyExists.
absl::StatusOr<Json> MergeKubeconfig(Json config, const KubeconfigMerge& merge);

}  // namespace pinnace::local
