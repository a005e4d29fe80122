#include "tools/local/admin/role_credentials.h"

#include <filesystem>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/base/ip_address.h"
#include "libs/base/text.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "libs/pki/credentials.h"
#include "tools/local/client_files.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kShortestLifetime = absl::Seconds(10);

bool IsHostNameOrIp(const std::string& host) {
  const bool is_ipv6 = Ipv6Address::Parse(host).has_value();
  // An IPv4 address needs no check of its own, as it is also a valid DNS name.
  return is_ipv6 || CheckDnsSubdomain(absl::AsciiStrToLower(host)).empty();
}

absl::Status CheckNames(const CredentialsRequest& request) {
  if (!request.name.empty()) {
    const absl::string_view problem = CheckDnsSubdomain(request.name);
    if (!problem.empty()) return absl::InvalidArgumentError(absl::StrCat("--name: ", problem));
  }
  for (const std::string& host : request.certificate.hosts) {
    if (IsHostNameOrIp(host)) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "--host: ", QuotedExcerpt(host),
        " is not one name or IP address; leave out any port, and repeat the flag for each host"));
  }
  return absl::OkStatus();
}

// Returns whether two paths name one folder, which need not exist.
bool IsSameFolder(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  // Comparing a file in each folder makes a trailing slash harmless.
  return fs::weakly_canonical(fs::absolute(a, ignored) / "x", ignored) ==
         fs::weakly_canonical(fs::absolute(b, ignored) / "x", ignored);
}

absl::Status CheckOutputFolder(const CredentialsRequest& request) {
  if (request.output == "-") {
    return absl::InvalidArgumentError(
        "-o: credentials are several files, so name a folder and not standard output");
  }
  const fs::path output = request.output;
  const std::string old_ca = ReadFile(output / kCaFile).value_or("");
  const bool holds_authority =
      !old_ca.empty() && old_ca == ReadFile(output / kOwnCertificateFile).value_or("");
  if (holds_authority || IsSameFolder(output, request.authority)) {
    return absl::InvalidArgumentError(
        "-o is an authority's folder; give each process one of its own");
  }

  fs::path issuer = request.authority;
  if (request.role == kEtcdRole) issuer /= kEtcdCredentialsFolder;
  if (old_ca.empty() || old_ca == ReadFile(issuer / kCaFile).value_or("")) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      request.output,
      " holds credentials from another authority; check --authority, or remove that folder"));
}

}  // namespace

absl::Status CheckCredentialsRequest(const CredentialsRequest& request) {
  if (absl::Status status = CheckNames(request); !status.ok()) return status;
  if (absl::Status status = CheckOutputFolder(request); !status.ok()) return status;
  if (request.role == kClientRole) {
    const bool has_addresses =
        CheckAddresses(request.servers).ok() && TcpAddress::Parse(request.https_server).has_value();
    if (!has_addresses) {
      return absl::InvalidArgumentError(
          "a client needs --server HOST:PORT[,...] and --https-server HOST:PORT");
    }
  }
  if (request.certificate.lifetime < kShortestLifetime ||
      request.certificate.lifetime > kAuthorityLifetime) {
    return absl::InvalidArgumentError("--lifetime must be from 10s to 87600h");
  }
  return absl::OkStatus();
}

absl::Status IssueRoleCredentials(const Authority& authority, const CredentialsRequest& request) {
  using Role = Identity::Role;
  const fs::path folder = request.output;
  const std::string name = request.name.empty() ? request.role : request.name;
  if (request.role == kClientRole) {
    return authority.WriteClientFiles(request.servers, request.https_server, folder);
  }
  if (request.role == kEtcdRole) {
    return authority.IssueEtcdCredentials(name, folder, request.certificate);
  }
  if (request.role == kAgentRole) {
    return authority.IssueCredentials({.role = Role::kAgent, .name = name, .nodes = {name}}, folder,
                                      request.certificate);
  }
  if (request.role == kSchedulerName) {
    return authority.IssueCredentials({Role::kScheduler, name}, folder, request.certificate);
  }
  if (request.role == kControllerManagerName) {
    return authority.IssueCredentials({Role::kControllerManager, name}, folder,
                                      request.certificate);
  }
  // The remaining role is the api-server's, which is also a client of etcd.
  absl::Status status =
      authority.IssueCredentials({Role::kApiServer, name}, folder, request.certificate);
  if (!status.ok()) return status;
  return authority.IssueEtcdCredentials(name, folder / kEtcdCredentialsFolder,
                                        {.durability = Durability::kLasting});
}

}  // namespace pinnace::local
