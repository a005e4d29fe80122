#include "services/api-server/streams/session.h"

namespace pinnace::api_server::streams {
namespace {

constexpr absl::Duration kProbePeriod = absl::Seconds(2);

}  // namespace

void Session::Run(std::shared_ptr<Session> session, HttpExchange& exchange) {
  session->ProbeLater();
  session->ReadClient();
  // The empty callback keeps the session alive until the exchange is over.
  exchange.OnGone([session = std::move(session)] {});
}

void Session::ReadClient() {
  while (!awaiting_ && !IsBackedUp()) {
    if (std::optional<spdy::Frame> frame = client_->Next()) {
      OnFrame(*std::move(frame));
      continue;
    }
    awaiting_ = true;
    client_->Await([this] {
      awaiting_ = false;
      ReadClient();
    });
  }
}

// While the client is not being read, the end of its connection waits unseen behind its unread
// bytes. Only a write can then show that the client has gone.
void Session::ProbeLater() {
  probe_ = executor_.RunAfter(kProbePeriod, [this] {
    if (!awaiting_) client_->Probe();
    ProbeLater();
  });
}

}  // namespace pinnace::api_server::streams
