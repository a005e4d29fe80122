#include "services/kubelet-agent/runtimes/cri/images/keyring.h"

#include <fnmatch.h>

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/text/json.h"
#include "libs/text/unicode.h"

namespace pinnace::kubelet_agent {
namespace {

using Halves = std::pair<absl::string_view, absl::string_view>;

Halves SplitOnce(absl::string_view text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

absl::string_view WithoutEitherPrefix(absl::string_view text, absl::string_view first,
                                      absl::string_view second) {
  return absl::StripPrefix(text, absl::StartsWith(text, first) ? first : second);
}

// Returns the HOST[:PORT][/PATH] to which an entry of a Docker config applies.
std::string ScopeOf(absl::string_view address) {
  address = WithoutEitherPrefix(address, "https://", "http://");
  const auto [registry, full_path] = SplitOnce(address, '/');
  const absl::string_view path = WithoutEitherPrefix(full_path, "v1/", "v2/");
  return absl::StrCat(registry, path.empty() ? "" : "/", path);
}

// Whether a login for `scope` may be used for the image.
bool Covers(absl::string_view scope, const ImageReference& image) {
  const auto [registry, path] = SplitOnce(scope, '/');
  if (!absl::StartsWith(image.repository, path)) return false;
  if (registry == image.registry) return true;

  const auto [pattern, pattern_port] = SplitOnce(registry, ':');
  const auto [host, port] = SplitOnce(image.registry, ':');
  const std::vector<std::string> globs = absl::StrSplit(pattern, '.');
  const std::vector<std::string> labels = absl::StrSplit(host, '.');
  return port == pattern_port &&
         absl::c_equal(globs, labels, [](const std::string& glob, const std::string& label) {
           return fnmatch(glob.c_str(), label.c_str(), 0) == 0;
         });
}

absl::StatusOr<RegistryLogin> ReadLogin(const Json& entry) {
  const absl::string_view auth = StringMember(entry, "auth");
  if (auth.empty()) {
    return RegistryLogin{std::string(StringMember(entry, "username")),
                         std::string(StringMember(entry, "password"))};
  }
  std::string decoded;
  const bool is_base64 = absl::Base64Unescape(auth, &decoded);
  if (!is_base64 || !absl::StrContains(decoded, ':') ||
      ValidUtf8Prefix(decoded) != decoded.size()) {
    return absl::InvalidArgumentError("auth must be USERNAME:PASSWORD in base64");
  }
  const auto [username, password] = SplitOnce(decoded, ':');
  return RegistryLogin{std::string(username), std::string(password)};
}

}  // namespace

absl::Status Keyring::Add(const v1::Secret& secret) {
  const bool legacy = secret.type() == "kubernetes.io/dockercfg";
  if (!legacy && secret.type() != "kubernetes.io/dockerconfigjson") {
    return absl::InvalidArgumentError("its type must be kubernetes.io/dockerconfigjson");
  }
  const std::string key = legacy ? ".dockercfg" : ".dockerconfigjson";
  const auto text = secret.data().find(key);
  const absl::StatusOr<Json> config = ParseJson(text == secret.data().end() ? "" : text->second);
  if (!config.ok()) return absl::InvalidArgumentError(absl::StrCat(key, " must be JSON"));
  const Json* entries = legacy ? &*config : FindMember(*config, "auths");
  if (entries == nullptr || !entries->is_object()) {
    return absl::InvalidArgumentError(
        absl::StrCat(key, legacy ? "" : ": auths", " must map registries to logins"));
  }

  decltype(logins_) found;
  for (const auto& entry : entries->get_object()) {
    absl::StatusOr<RegistryLogin> login = ReadLogin(entry.value());
    if (!login.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(key, ": ", QuotedExcerpt(View(entry.key())),
                                                     ": ", login.status().message()));
    }
    found.emplace(ScopeOf(View(entry.key())), *std::move(login));
  }
  logins_.merge(found);
  return absl::OkStatus();
}

std::vector<RegistryLogin> Keyring::LoginsFor(const ImageReference& image) const {
  std::vector<RegistryLogin> logins;
  for (const auto& [scope, login] : logins_) {
    if (Covers(scope, image)) logins.push_back(login);
  }
  if (logins.empty() && image.registry == "docker.io") {
    for (const auto& [scope, login] : logins_) {
      if (scope == "index.docker.io") logins.push_back(login);
    }
  }
  return logins;
}

}  // namespace pinnace::kubelet_agent
