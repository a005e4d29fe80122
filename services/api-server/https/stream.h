#pragma once

#include <cstddef>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

namespace pinnace::api_server {

// What the first bytes of a connection showed.
struct Peer {
  enum class Kind {
    kGone,       // The peer left, or the handshake failed.
    kPlainText,  // The peer does not speak TLS. The stream still works, to tell it so.
    kNoCertificate,
    kTrustedCertificate,
    kForeignCertificate,
  };

  Kind kind = Kind::kGone;
  std::string certificate;  // In PEM. Set only for kTrustedCertificate.
};

// The bytes of an accepted connection, whatever protocol they carry. After Handshake(), one read
// and one write may be in progress at a time. Every callback runs, and never from inside a call;
// the stream must live until then.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void Handshake(absl::AnyInvocable<void(Peer)> on_done) = 0;
  // Passes the next bytes to `on_read`. They stay valid until the next read. An empty string means
  // that the connection has ended.
  virtual void Read(absl::AnyInvocable<void(absl::string_view)> on_read) = 0;
  // Sends the start of `bytes`, and tells `on_written` how many were taken. A count of 0 means that
  // the connection has ended.
  virtual void Write(absl::string_view bytes, absl::AnyInvocable<void(size_t)> on_written) = 0;
  // Tells the peer that nothing more will come. Reading goes on.
  virtual void EndWriting() = 0;
  virtual void Close() = 0;
};

}  // namespace pinnace::api_server
