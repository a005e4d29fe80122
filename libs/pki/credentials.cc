#include "libs/pki/credentials.h"

#include <array>
#include <system_error>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "libs/base/log.h"
#include "libs/contracts/node_agent.h"
#include "libs/contracts/scheduler_service.h"

namespace pinnace {
namespace {

absl::Status CheckCredentials(const Credentials& credentials, const std::filesystem::path& folder) {
  const auto error = [&](const char* file, absl::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat((folder / file).string(), ": ", problem));
  };
  if (!IsCertificate(credentials.ca)) return error("ca.crt", "not a PEM certificate");
  if (!IsCertificate(credentials.own.certificate)) return error("tls.crt", "not a PEM certificate");
  if (!KeyMatchesCertificate(credentials.own)) {
    return error("tls.key", "not the private key of tls.crt");
  }
  return absl::OkStatus();
}

}  // namespace

std::string MakeToken() {
  std::array<unsigned char, 32> bytes;
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) Die("OpenSSL has no randomness to give");
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

bool TokenMatches(absl::string_view presented, absl::string_view expected) {
  return !expected.empty() && presented.size() == expected.size() &&
         CRYPTO_memcmp(presented.data(), expected.data(), expected.size()) == 0;
}

std::vector<std::string> DefaultServingHosts(const Identity& identity) {
  std::vector<std::string> hosts = {"localhost", "127.0.0.1"};
  if (identity.role == Identity::Role::kScheduler) hosts.emplace_back(kSchedulerServerName);
  // An agent serves as NODE.node.pinnace, so that it cannot pass for another host that has the name
  // of its node. An agent with several nodes simulates them, and is never dialled.
  if (identity.nodes.size() == 1) hosts.push_back(AgentServerName(identity.nodes.front()));
  return hosts;
}

absl::StatusOr<Credentials> ReadCredentials(const std::filesystem::path& folder) {
  Credentials credentials;
  const struct {
    const char* name;
    std::string& content;
    bool optional = false;
  } files[] = {
      {.name = "ca.crt", .content = credentials.ca},
      {.name = kOwnCertificateFile, .content = credentials.own.certificate},
      {.name = "tls.key", .content = credentials.own.key},
      {.name = "admin.token", .content = credentials.token, .optional = true},
      {.name = "ca.key", .content = credentials.ca_key, .optional = true},
  };
  for (const auto& file : files) {
    std::error_code ignored;
    if (file.optional && !std::filesystem::exists(folder / file.name, ignored)) continue;
    absl::StatusOr<std::string> content = ReadFile(folder / file.name);
    if (!content.ok()) return content.status();
    file.content = *std::move(content);
  }
  absl::StripAsciiWhitespace(&credentials.token);
  if (absl::Status status = CheckCredentials(credentials, folder); !status.ok()) return status;
  return credentials;
}

absl::Status WriteCredentials(const std::filesystem::path& folder, const Credentials& credentials,
                              Durability durability) {
  absl::Status status;
  const auto write = [&](const char* name, const std::string& content, unsigned mode) {
    if (status.ok() && !content.empty()) {
      status = WriteFile(folder / name, content, mode, durability);
    }
  };
  write("ca.crt", credentials.ca, 0644);
  write("tls.key", credentials.own.key, 0600);
  write(kOwnCertificateFile, credentials.own.certificate, 0644);
  write("admin.token", credentials.token, 0600);
  write("ca.key", credentials.ca_key, 0600);
  return status;
}

}  // namespace pinnace
