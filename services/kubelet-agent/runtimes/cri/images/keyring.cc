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

std::string ScopeOf(absl::string_view address) {
  if (!absl::ConsumePrefix(&address, "https://")) absl::ConsumePrefix(&address, "http://");
  auto [registry, path] = SplitOnce(address, '/');
  if (!absl::ConsumePrefix(&path, "v1/")) absl::ConsumePrefix(&path, "v2/");
  return absl::StrCat(registry, path.empty() ? "" : "/", path);
}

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
  std::string both;
  if (!absl::Base64Unescape(auth, &both) || !absl::StrContains(both, ':') ||
      ValidUtf8Prefix(both) != both.size()) {
    return absl::InvalidArgumentError("auth must be USERNAME:PASSWORD in base64");
  }
  const auto [username, password] = SplitOnce(both, ':');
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
