#pragma once

#include <memory>
#include <string>
#include <utility>

#include <absl/functional/any_invocable.h>

#include "libs/base/executor.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server::streams {

// The bytes to and from a client whose request has been upgraded. Callbacks never run from inside
// a call. The end of the connection is not reported here: it ends the HttpExchange, whose callbacks
// must own the pipe.
class Pipe {
 public:
  using OnRead = absl::AnyInvocable<void(std::string)>;

  virtual ~Pipe() = default;

  // Passes the client's next bytes to `on_read`. Only one read may be pending.
  virtual void Read(OnRead on_read) = 0;
  // Sends `bytes`. Any number of writes may be pending, and they go out in order. `on_sent` may be
  // null.
  virtual void Write(std::string bytes, Task on_sent) = 0;
  // Ends the connection after what has been written. Later calls do nothing.
  virtual void Finish() = 0;
};

// The bytes of an exchange that has been taken over, as they are.
class PlainPipe final : public Pipe {
 public:
  explicit PlainPipe(std::shared_ptr<HttpExchange> exchange) : exchange_(std::move(exchange)) {}

  void Read(OnRead on_read) override { exchange_->Read(std::move(on_read)); }
  void Write(std::string bytes, Task on_sent) override {
    exchange_->Write(std::move(bytes), std::move(on_sent));
  }
  void Finish() override { exchange_->Finish(); }

 private:
  const std::shared_ptr<HttpExchange> exchange_;
};

}  // namespace pinnace::api_server::streams
