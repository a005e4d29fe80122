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

constexpr char kChannelsWithClose[] = "v5.channel.k8s.io";
constexpr char kTunnelledPortForward[] = "SPDY/3.1+portforward.k8s.io";
constexpr size_t kWebSocketKeyBytes = 24;

// A header may be repeated, and each may hold a list.
Words ListedIn(const HttpRequest& request, absl::string_view header) {
  Words words;
  for (const auto& [name, value] : request.headers) {
    if (!absl::EqualsIgnoreCase(name, header)) continue;
    for (const absl::string_view word : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
      words.push_back(absl::StripAsciiWhitespace(word));
    }
  }
  return words;
}

bool Lists(const HttpRequest& request, absl::string_view header, absl::string_view wanted) {
  return absl::c_any_of(ListedIn(request, header), [wanted](absl::string_view word) {
    return absl::EqualsIgnoreCase(word, wanted);
  });
}

absl::StatusOr<std::string> ChooseProtocol(const HttpRequest& request, absl::string_view header,
                                           const Words& served) {
  const Words offered = ListedIn(request, header);
  const auto chosen = absl::c_find_first_of(offered, served);
  if (chosen != offered.end()) return std::string(*chosen);
  return BadRequestError(absl::StrCat("unable to upgrade: ", header, " must offer ",
                                      absl::StrJoin(served, " or "), ", not ",
                                      QuotedExcerpt(absl::StrJoin(offered, ", "))));
}

absl::StatusOr<Upgrade> NegotiateSpdy(const HttpRequest& request, Purpose purpose) {
  absl::StatusOr<std::string> protocol =
      ChooseProtocol(request, spdy::kProtocolHeader,
                     purpose == Purpose::kCommand ? Words{kChannelsWithClose, spdy::kExecProtocol}
                                                  : Words{spdy::kPortForwardProtocol});
  if (!protocol.ok()) return protocol.status();
  return Upgrade{Upgrade::Transport::kSpdy, *std::move(protocol)};
}

absl::StatusOr<Upgrade> NegotiateWebSocket(const HttpRequest& request, Purpose purpose) {
  const absl::string_view key = FindField(request.headers, "sec-websocket-key").value_or("");
  if (request.method != "GET" || key.size() != kWebSocketKeyBytes ||
      !Lists(request, "sec-websocket-version", "13")) {
    return BadRequestError(
        "unable to upgrade: a WebSocket needs a GET with Sec-WebSocket-Version: 13, and 16 bytes "
        "in base64 as its Sec-WebSocket-Key");
  }
  const absl::StatusOr<std::string> protocol =
      ChooseProtocol(request, "Sec-WebSocket-Protocol",
                     {purpose == Purpose::kCommand ? kChannelsWithClose : kTunnelledPortForward,
                      spdy::kExecProtocol});
  if (!protocol.ok()) return protocol.status();
  return Upgrade{*protocol == kTunnelledPortForward ? Upgrade::Transport::kSpdyInWebSocket
                                                    : Upgrade::Transport::kChannels,
                 *protocol, std::string(key)};
}

}  // namespace

absl::StatusOr<Upgrade> NegotiateUpgrade(const HttpRequest& request, Purpose purpose) {
  if (Lists(request, "connection", "upgrade")) {
    if (Lists(request, "upgrade", "websocket")) return NegotiateWebSocket(request, purpose);
    if (Lists(request, "upgrade", spdy::kUpgradeToken)) return NegotiateSpdy(request, purpose);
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
    exchange->Write(FormatHead(head, Framing::kEndOfConnection, /*keep_alive=*/true), nullptr);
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
