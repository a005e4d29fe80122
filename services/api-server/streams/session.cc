#include "services/api-server/streams/session.h"

namespace pinnace::api_server::streams {
namespace {

constexpr absl::Duration kProbePeriod = absl::Seconds(2);

}  // namespace

void Session::Run(std::shared_ptr<Session> session, HttpExchange& exchange) {
  session->ProbeLater();
  session->ReadClient();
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

// The end of a connection that is not being read waits behind its unread bytes.
void Session::ProbeLater() {
  probe_ = executor_.RunAfter(kProbePeriod, [this] {
    if (!awaiting_) client_->Probe();
    ProbeLater();
  });
}

}  // namespace pinnace::api_server::streams
