#pragma once

#include <memory>
#include <utility>

#include "libs/base/executor.h"
#include "services/api-server/https/message.h"
#include "services/api-server/streams/multiplex.h"

namespace pinnace::api_server::streams {

// Joins a client's streams to calls to an agent, on any transport.
//
// Neither side can outrun the other. An agent's next reply is read only when the client has taken
// the previous one, and the client is read only while the agent keeps up. The session is destroyed
// when the connection ends, which cancels its calls.
class Session {
 public:
  virtual ~Session() = default;

  // Gives the session to the exchange that its client came from, and starts it.
  static void Run(std::shared_ptr<Session> session, HttpExchange& exchange);

 protected:
  Session(Executor& executor, std::unique_ptr<Multiplex> client)
      : executor_(executor), client_(std::move(client)) {}

  virtual void OnFrame(spdy::Frame frame) = 0;
  // Whether the agent is behind, so that the client must wait. Call ReadClient() whenever that may
  // have changed.
  virtual bool IsBackedUp() const = 0;

  // Passes the client's frames to OnFrame(), now and as they arrive, until IsBackedUp().
  void ReadClient();
  Multiplex& client() { return *client_; }

 private:
  void ProbeLater();

  Executor& executor_;
  const std::unique_ptr<Multiplex> client_;
  bool awaiting_ = false;  // Whether a read from the client is pending.
  Timer probe_;
};

}  // namespace pinnace::api_server::streams
