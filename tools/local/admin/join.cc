#include "tools/local/admin/join.h"

#include <memory>
#include <optional>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/object/encode.h"
#include "libs/pki/credentials.h"
#include "libs/rpc/certificate_keeper.h"
#include "libs/rpc/channel.h"
#include "pinnace/v1/certificates.pb.h"
#include "tools/local/client_files.h"
#include "tools/local/connection.h"

namespace pinnace::local {
namespace {

// Returns the token's content, or nothing if any part is missing or damaged.
std::optional<v1::JoinToken> ParseJoinToken(const std::string& text) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(text, &bytes)) return std::nullopt;
  v1::JoinToken token;
  if (!Decode(bytes, token).ok()) return std::nullopt;
  if (!IsCertificate(token.ca()) || !CheckAddresses(token.servers()).ok()) return std::nullopt;
  return token;
}

}  // namespace

absl::StatusOr<std::string> MakeJoinToken(const std::filesystem::path& folder,
                                          const JoinTokenOptions& options) {
  const absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  v1::JoinToken token;
  token.set_servers(options.servers.empty() ? (*cluster)->address() : options.servers);
  if (absl::Status status = CheckAddresses(token.servers()); !status.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("--server: ", status.message()));
  }

  v1::CreateTicketRequest request;
  request.set_node(options.node);
  request.set_valid_for(absl::FormatDuration(options.valid_for));
  const absl::StatusOr<std::string> reply =
      (*cluster)->Call(CertificatesMethod("CreateTicket"), request);
  if (!reply.ok()) return reply.status();
  v1::CreateTicketResponse response;
  if (absl::Status status = Decode(*reply, response); !status.ok()) return status;

  token.set_ticket(response.ticket());
  token.set_ca(ReadFile(folder / kCaFile).value_or(""));
  return absl::WebSafeBase64Escape(token.SerializeAsString());
}

absl::StatusOr<JoinedNode> JoinCluster(const std::string& token,
                                       const std::filesystem::path& credentials_folder) {
  const std::optional<v1::JoinToken> content = ParseJoinToken(token);
  if (!content) {
    return absl::InvalidArgumentError(
        "that is not a whole token; make one with `pinnace node token NAME`");
  }

  const NewKeys keys = MakeKeys();
  v1::JoinRequest request;
  request.set_ticket(content->ticket());
  request.set_public_key(keys.public_key);
  const ChannelOptions server = {
      .address = content->servers(), .credentials = {.ca = content->ca()}, .fail_fast = true};
  const absl::StatusOr<std::string> reply =
      Channel(server).CallAndWait(CertificatesMethod("Join"), request.SerializeAsString());
  if (!reply.ok()) return reply.status();
  v1::JoinResponse response;
  if (absl::Status status = Decode(*reply, response); !status.ok()) return status;

  const absl::StatusOr<Identity> agent = IdentityOf(response.certificate());
  if (!agent.ok()) return agent.status();
  const Credentials credentials = {.ca = content->ca(),
                                   .own = {response.certificate(), keys.private_key}};
  if (absl::Status status = WriteCredentials(credentials_folder, credentials); !status.ok()) {
    return status;
  }
  return JoinedNode{.name = agent->name, .servers = content->servers()};
}

}  // namespace pinnace::local
