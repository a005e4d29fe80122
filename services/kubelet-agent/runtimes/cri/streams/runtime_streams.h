#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/event_loop.h"
#include "libs/spdy/frame.h"

namespace pinnace::kubelet_agent {

// A SPDY connection to the URL with which the runtime answers Attach or PortForward. Its
// streams are opened at the start, and are known by their types (libs/spdy/kubernetes.h).
//
// It reads the socket only when asked, so a slow reader slows the container down. Callbacks
// run on the loop, never from inside a call. Destroying it hangs up, and no callback runs later.
class RuntimeStreams {
 public:
  struct Options {
    std::string url;
    std::string protocol;
    std::vector<std::string> streams;
    spdy::Headers headers;  // For every stream, besides its type.
  };

  // Some bytes of one stream.
  struct Piece {
    std::string stream;
    std::string data;
    bool last = false;  // Whether the stream has ended. That may be reported more than once.
  };

  using OnOpen = absl::AnyInvocable<void(absl::Status)>;
  using OnRead = absl::AnyInvocable<void(absl::StatusOr<Piece>)>;

  // Connects. The other methods may be called only after `on_open` has reported success.
  RuntimeStreams(EventLoop& loop, Options options, OnOpen on_open);
  ~RuntimeStreams();

  // Reads the next piece of any stream. Only one read may be pending. The end of the connection is
  // an error.
  void Read(OnRead on_read);
  // `on_written` never runs if the connection has ended: a read says why.
  void Write(absl::string_view stream, std::string data, Task on_written);
  // Ends the stream, after the writes so far.
  void EndWriting(absl::string_view stream);

 private:
  class Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace pinnace::kubelet_agent
