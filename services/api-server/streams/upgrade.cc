#include "services/api-server/streams/upgrade.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/spdy/kubernetes.h"
#include "services/api-server/https/http_text.h"

namespace pinnace::api_server::streams {
namespace {

using Words = std::vector<absl::string_view>;

constexpr char kExecProtocolV5[] = "v5.channel.k8s.io";
constexpr char kTunnelledPortForward[] = "SPDY/3.1+portforward.k8s.io";
constexpr size_t kWebSocketKeyBytes = 24;

// Returns all the values of `header`, which may be repeated, and may hold a list each time.
Words HeaderValues(const HttpRequest& request, absl::string_view header) {
  Words words;
  for (const auto& [name, value] : request.headers) {
    if (!absl::EqualsIgnoreCase(name, header)) continue;
    for (const absl::string_view word : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
      words.push_back(absl::StripAsciiWhitespace(word));
    }
  }
  return words;
}

bool HeaderHas(const HttpRequest& request, absl::string_view header, absl::string_view wanted) {
  return absl::c_any_of(HeaderValues(request, header), [wanted](absl::string_view word) {
    return absl::EqualsIgnoreCase(word, wanted);
  });
}

absl::StatusOr<std::string> ChooseProtocol(const HttpRequest& request, absl::string_view header,
                                           const Words& served) {
  const Words offered = HeaderValues(request, header);
  const auto chosen = absl::c_find_first_of(offered, served);
  if (chosen != offered.end()) return std::string(*chosen);
  return BadRequestError(absl::StrCat("unable to upgrade: ", header, " must offer ",
                                      absl::StrJoin(served, " or "), ", not ",
                                      QuotedExcerpt(absl::StrJoin(offered, ", "))));
}

absl::StatusOr<Upgrade> NegotiateSpdy(const HttpRequest& request, Purpose purpose) {
  const Words served = purpose == Purpose::kCommand ? Words{kExecProtocolV5, spdy::kExecProtocol}
                                                    : Words{spdy::kPortForwardProtocol};
  absl::StatusOr<std::string> protocol = ChooseProtocol(request, spdy::kProtocolHeader, served);
  if (!protocol.ok()) return protocol.status();
  return Upgrade{Upgrade::Transport::kSpdy, *std::move(protocol)};
}

absl::StatusOr<Upgrade> NegotiateWebSocket(const HttpRequest& request, Purpose purpose) {
  const absl::string_view key = FindField(request.headers, "sec-websocket-key").value_or("");
  if (request.method != "GET" || key.size() != kWebSocketKeyBytes ||
      !HeaderHas(request, "sec-websocket-version", "13")) {
    return BadRequestError(
        "unable to upgrade: a WebSocket needs a GET with Sec-WebSocket-Version: 13, and 16 bytes "
        "in base64 as its Sec-WebSocket-Key");
  }
  // Over a WebSocket, version 4 of the channel protocol serves a port-forward as well.
  const Words served = {purpose == Purpose::kCommand ? kExecProtocolV5 : kTunnelledPortForward,
                        spdy::kExecProtocol};
  const absl::StatusOr<std::string> protocol =
      ChooseProtocol(request, "Sec-WebSocket-Protocol", served);
  if (!protocol.ok()) return protocol.status();
  const bool tunnels_spdy = *protocol == kTunnelledPortForward;
  return Upgrade{.transport = tunnels_spdy ? Upgrade::Transport::kSpdyInWebSocket
                                           : Upgrade::Transport::kChannels,
                 .protocol = *protocol,
                 .websocket_key = std::string(key)};
}

}  // namespace

absl::StatusOr<Upgrade> NegotiateUpgrade(const HttpRequest& request, Purpose purpose) {
  if (HeaderHas(request, "connection", "upgrade")) {
    if (HeaderHas(request, "upgrade", "websocket")) return NegotiateWebSocket(request, purpose);
    if (HeaderHas(request, "upgrade", spdy::kUpgradeToken)) return NegotiateSpdy(request, purpose);
  }
  return BadRequestError("Upgrade request required");
}

std::unique_ptr<Multiplex> SwitchProtocols(const Upgrade& upgrade, EventLoop& loop,
                                           std::shared_ptr<HttpExchange> exchange,
                                           std::vector<WebSocketChannel> channels) {
  if (upgrade.transport == Upgrade::Transport::kSpdy) {
    const HttpResponse head{.code = 101,
                            .content_type = "",
                            .headers = {{"Connection", "Upgrade"},
                                        {"Upgrade", spdy::kUpgradeToken},
                                        {spdy::kProtocolHeader, upgrade.protocol}}};
    exchange->TakeOver();
    exchange->Write(FormatHead(head, Framing::kEndOfConnection, /*keep_alive=*/true),
                    /*on_sent=*/nullptr);
    return NewSpdyMultiplex(std::make_unique<PlainPipe>(std::move(exchange)));
  }
  std::unique_ptr<WebSocket> socket =
      AcceptWebSocket(loop, std::move(exchange), upgrade.websocket_key, upgrade.protocol);
  if (upgrade.transport == Upgrade::Transport::kSpdyInWebSocket) {
    return NewSpdyMultiplex(std::move(socket));
  }
  return NewChannelMultiplex(std::move(socket), std::move(channels));
}

}  // namespace pinnace::api_server::streams
