#include <string>

#include <absl/time/clock.h>

#include "libs/base/log.h"
#include "libs/object/names.h"
#include "libs/rpc/certificate_keeper.h"
#include "pinnace/v1/certificates.pb.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/join_ticket.h"

namespace pinnace::api_server {
namespace {

constexpr absl::Duration kMaxTicketLifetime = absl::Hours(7 * 24);
constexpr absl::Duration kDefaultTicketLifetime = absl::Hours(1);
constexpr size_t kMaxCertificateRequestBytes = 256 << 10;

// Parses CreateTicketRequest.valid_for.
absl::StatusOr<absl::Duration> ParseTicketLifetime(const std::string& text) {
  if (text.empty()) return kDefaultTicketLifetime;
  absl::Duration lifetime;
  if (!absl::ParseDuration(text, &lifetime) || lifetime <= absl::ZeroDuration() ||
      lifetime > kMaxTicketLifetime) {
    return BadRequestError("valid_for: must be a time of up to 168h, such as \"30m\"");
  }
  return lifetime;
}

absl::StatusOr<v1::CreateTicketResponse> CreateTicket(const KeyPair& authority,
                                                      const Identity& caller,
                                                      const v1::CreateTicketRequest& request) {
  if (caller.role != Identity::Role::kAdmin) {
    return absl::PermissionDeniedError("only an administrator may let a node join");
  }
  if (!CheckDnsSubdomain(request.node()).empty()) {
    return BadRequestError(
        "node: must be a node's name, of lower-case letters, digits, '-' and '.'");
  }
  const absl::StatusOr<absl::Duration> lifetime = ParseTicketLifetime(request.valid_for());
  if (!lifetime.ok()) return lifetime.status();
  v1::CreateTicketResponse response;
  response.set_ticket(MakeJoinTicket(authority.key, request.node(), absl::Now() + *lifetime));
  return response;
}

absl::StatusOr<v1::JoinResponse> JoinNode(const KeyPair& authority, const Identity& /*caller*/,
                                          const v1::JoinRequest& request) {
  const absl::StatusOr<std::string> node =
      CheckJoinTicket(authority.key, request.ticket(), absl::Now());
  if (!node.ok()) return node.status();
  const Identity agent{.role = Identity::Role::kAgent, .name = *node, .nodes = {*node}};
  const absl::StatusOr<std::string> certificate =
      Certify(authority, request.public_key(), agent, DefaultServingHosts(agent));
  if (!certificate.ok()) return certificate.status();
  Log(LogLevel::kInfo, "gave a certificate to the node ", *node);
  v1::JoinResponse response;
  response.set_certificate(*certificate);
  return response;
}

absl::StatusOr<v1::RenewResponse> RenewOwnCertificate(const KeyPair& authority,
                                                      const Identity& caller,
                                                      const v1::RenewRequest& request) {
  const absl::StatusOr<Identity> owner = IdentityOf(request.certificate());
  if (!owner.ok()) return owner.status();
  if (owner->role != caller.role || owner->name != caller.name || owner->nodes != caller.nodes) {
    return absl::PermissionDeniedError("a caller may renew only its own certificate");
  }
  const absl::StatusOr<std::string> certificate =
      RenewCertificate(authority, request.certificate());
  if (!certificate.ok()) return certificate.status();
  v1::RenewResponse response;
  response.set_certificate(*certificate);
  return response;
}

// Serves the method `name` of the Certificates service with `serve`, which runs on the worker.
template <typename Request, typename Response>
void AddCertificateMethod(Server& server, Backend backend, const KeyPair& authority,
                          const std::string& name, Server::Access access,
                          absl::StatusOr<Response> (*serve)(const KeyPair&, const Identity&,
                                                            const Request&)) {
  server.OnRequest(
      CertificatesMethod(name), access, [=](const ServerCall& call, const std::string& bytes) {
        if (authority.key.empty()) {
          call.Finish(absl::UnimplementedError(
              "the api-server's credentials have no ca.key, so it issues no certificates"));
          return;
        }
        Request request;
        if (bytes.size() > kMaxCertificateRequestBytes || !request.ParseFromString(bytes)) {
          call.Finish(BadRequestError("the request is too large, or is not this method's message"));
          return;
        }
        backend.worker.Post([=] {
          const Identity caller = call.caller() ? *call.caller() : Identity();
          ReplyWithMessage(call, serve(authority, caller, request));
        });
      });
}

}  // namespace

void AddCertificateMethods(Server& server, Backend backend, const Credentials& credentials) {
  const KeyPair authority{credentials.ca, credentials.ca_key};
  AddCertificateMethod(server, backend, authority, "CreateTicket", Server::Access::kAuthenticated,
                       CreateTicket);
  AddCertificateMethod(server, backend, authority, "Join", Server::Access::kAnyone, JoinNode);
  AddCertificateMethod(server, backend, authority, "Renew", Server::Access::kAuthenticated,
                       RenewOwnCertificate);
}

}  // namespace pinnace::api_server
