#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <openssl/types.h>

#include "libs/http/trust.h"

namespace pinnace::http {

// The client's side of TLS. It does no I/O, so it works over any transport.
//
//   session.Send(request);
//   transport.Write(session.TakeOutgoing());
//   ...
//   absl::StatusOr<std::string> plaintext = session.Receive(bytes_from_server);
//   transport.Write(session.TakeOutgoing());
//
// Nothing given to Send() goes out before the server has proved who it is.
class TlsSession {
 public:
  // The server's certificate must be valid for `server_name`, a DNS name or an IP address.
  TlsSession(const Trust& trust, absl::string_view server_name);

  void Send(std::string plaintext);
  // Takes bytes from the server, and returns the plaintext that they complete, if any.
  absl::StatusOr<std::string> Receive(absl::string_view ciphertext);
  // Returns the bytes that are to be sent to the server.
  std::string TakeOutgoing();

  // Whether the server has said that it will send no more.
  bool closed() const;

 private:
  // Encrypts `unsent_`, if the handshake is over.
  void EncryptUnsent();
  // Moves what OpenSSL has written to `outgoing_`.
  void CollectOutgoing();
  // Returns why OpenSSL's last call failed.
  absl::Status Failure() const;

  const std::string server_name_;
  const std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  bool checks_name_ = false;  // Whether OpenSSL has accepted `server_name_`.
  std::string unsent_;        // Plaintext.
  std::string outgoing_;      // Ciphertext.
};

}  // namespace pinnace::http
