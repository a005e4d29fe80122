#include "services/kubelet-agent/runtimes/cri/probes/prober.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"
#include "services/kubelet-agent/runtimes/cri/probes/dialer.h"
#include "services/kubelet-agent/runtimes/cri/probes/grpc_check.h"
#include "services/kubelet-agent/runtimes/cri/probes/http_request.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr size_t kMaxOutputBytes = 10 << 10;
constexpr int kMaxRequests = 10;  // For one httpGet action, with its redirects.
// How long the runtime may take to answer, beyond a command's timeout, which it enforces itself.
constexpr absl::Duration kExecCallSlack = absl::Minutes(2);
constexpr absl::Duration kForEver = absl::Hours(24 * 365);

// One probe or hook under way. It ends once, at the first of its result and its deadline.
class Attempt {
 public:
  Attempt(Executor& executor, Prober::OnDone on_done)
      : executor_(executor), on_done_(std::move(on_done)) {}

  // Takes over the work that will end the attempt, and cancels any earlier work.
  void Await(Handle work) { work_ = std::move(work); }

  // Sets the deadline, at which the attempt ends with `result`.
  void EndAfter(absl::Duration delay, absl::Status result) {
    result_at_deadline_ = std::move(result);
    deadline_ = executor_.RunAfter(delay, [this] { End(result_at_deadline_); });
  }

  void ChangeResultAtDeadline(absl::Status result) { result_at_deadline_ = std::move(result); }

  // Sets a deadline at which `what` has timed out.
  void Limit(absl::Duration timeout, absl::string_view what) {
    EndAfter(timeout, absl::DeadlineExceededError(
                          absl::StrCat(what, ": timed out after ", absl::FormatDuration(timeout))));
  }

  // Ends the attempt as one that could not be made.
  void Abandon(absl::string_view why) {
    EndAfter(absl::ZeroDuration(), absl::UnavailableError(why));
  }

  // Ends the attempt now. The callback may destroy it.
  void End(const absl::Status& result) {
    const std::string text = ReplaceInvalidUtf8(Truncate(result.message(), kMaxOutputBytes));
    absl::Status printable(result.code(), Printable(absl::StripTrailingAsciiWhitespace(text)));
    Prober::OnDone on_done = std::move(on_done_);
    deadline_.Cancel();
    work_.Cancel();
    on_done(std::move(printable));
  }

 private:
  Executor& executor_;
  Prober::OnDone on_done_;
  Timer deadline_;
  absl::Status result_at_deadline_;
  Handle work_;
};

// Replaces $(NAME) with the variable's value as the spec gives it, and $$ with $.
std::string WithSpecVariables(absl::string_view text, const v1::Container& container) {
  std::map<std::string, std::string> replacements = {{"$$", "$"}};
  for (const v1::EnvVar& variable : container.env()) {
    replacements[absl::StrCat("$(", variable.name(), ")")] = variable.value();
  }
  return absl::StrReplaceAll(text, replacements);
}

v1::ExecAction ExpandedCommand(v1::ExecAction action, const v1::Container& container) {
  for (std::string& word : *action.mutable_command()) word = WithSpecVariables(word, container);
  return action;
}

enum class Purpose { kProbe, kHook };

absl::Status JudgeCommand(const absl::StatusOr<cri::ExecSyncResponse>& response, Purpose purpose,
                          const std::string& command, absl::Duration timeout) {
  if (absl::IsDeadlineExceeded(response.status())) {
    return absl::DeadlineExceededError(absl::StrCat(
        "command timed out: ", command, " timed out after ", absl::FormatDuration(timeout)));
  }
  if (!response.ok()) return absl::UnavailableError(response.status().message());
  if (response->exit_code() == 0) return absl::OkStatus();
  const std::string output = absl::StrCat(Truncate(response->output(), kMaxOutputBytes),
                                          Truncate(response->errors(), kMaxOutputBytes));
  if (purpose == Purpose::kProbe && !output.empty()) return absl::UnknownError(output);
  return absl::UnknownError(absl::StrCat("command ", command, " exited with ",
                                         response->exit_code(), output.empty() ? "" : ": ",
                                         output));
}

class NetworkProber final : public Prober {
 public:
  NetworkProber(EventLoop& loop, Cri& cri) : loop_(loop), cri_(cri), dialer_(loop) {}

  Handle Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) override {
    auto attempt = std::make_unique<Attempt>(loop_, std::move(on_done));
    const v1::ProbeHandler& action = probe.handler();
    const absl::Duration timeout = absl::Seconds(std::max(probe.timeout_seconds(), 1));
    if (action.has_exec()) {
      Exec(*attempt, target, ExpandedCommand(action.exec(), target.container), Purpose::kProbe,
           timeout);
    } else if (action.has_http_get()) {
      HttpGet(*attempt, target, action.http_get(), Purpose::kProbe, timeout);
    } else if (action.has_tcp_socket()) {
      Connect(*attempt, target, action.tcp_socket(), timeout);
    } else {
      Grpc(*attempt, target, action.grpc(), timeout);
    }
    return Handle([attempt = std::move(attempt)]() mutable { attempt.reset(); });
  }

  Handle RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                 absl::Duration timeout, OnDone on_done) override {
    auto attempt = std::make_unique<Attempt>(loop_, std::move(on_done));
    timeout = std::min(timeout, kForEver);
    const absl::Duration sleep = absl::Seconds(hook.sleep().seconds());
    if (hook.has_exec()) {
      Exec(*attempt, target, hook.exec(), Purpose::kHook, timeout);
      attempt->Limit(timeout, "the command");
    } else if (hook.has_http_get()) {
      HttpGet(*attempt, target, hook.http_get(), Purpose::kHook, timeout);
    } else if (!hook.has_sleep()) {
      attempt->Abandon("a hook cannot be a tcpSocket: use exec, httpGet or sleep");
    } else if (sleep <= timeout) {
      attempt->EndAfter(sleep, absl::OkStatus());
    } else {
      attempt->Limit(timeout, "the sleep");
    }
    return Handle([attempt = std::move(attempt)]() mutable { attempt.reset(); });
  }

 private:
  void Exec(Attempt& attempt, const ProbeTarget& target, const v1::ExecAction& action,
            Purpose purpose, absl::Duration timeout) {
    cri::ExecSyncRequest request;
    request.set_container_id(target.container_id);
    *request.mutable_cmd() = action.command();
    // Zero would mean no limit.
    request.set_timeout(
        std::max<int64_t>(absl::ToInt64Seconds(absl::Ceil(timeout, absl::Seconds(1))), 1));
    auto on_reply = [&attempt, purpose, timeout,
                     command = QuotedExcerpt(absl::StrJoin(action.command(), " "))](
                        const absl::StatusOr<cri::ExecSyncResponse>& response) {
      attempt.End(JudgeCommand(response, purpose, command, timeout));
    };
    attempt.Await(
        cri_.Call<cri::ExecSyncResponse>(request, std::move(on_reply), timeout + kExecCallSlack));
  }

  void HttpGet(Attempt& attempt, const ProbeTarget& target, const v1::HTTPGetAction& action,
               Purpose purpose, absl::Duration timeout) {
    const absl::StatusOr<TcpAddress> server =
        ResolveHostPort(action.host(), action.port(), target.container, target.pod_ip);
    if (!server.ok()) {
      attempt.Abandon(server.status().message());
      return;
    }
    const absl::StatusOr<HttpGetRequest> request =
        PlanHttpGet(action, *server, purpose == Purpose::kProbe ? "kube-probe" : "kube-lifecycle");
    if (!request.ok()) {
      attempt.EndAfter(absl::ZeroDuration(), request.status());
      return;
    }
    attempt.Limit(timeout, absl::StrCat("Get ", QuotedExcerpt(request->Url())));
    Fetch(attempt, {.request = *request, .purpose = purpose});
  }

  // One request of an httpGet action. Each redirect leads to another.
  struct Exchange {
    HttpGetRequest request;
    Purpose purpose;
    int number = 1;  // Counts the action's requests.
    int status = 0;  // Set once the head has come.

    std::string Explain(absl::string_view problem) const {
      return absl::StrCat("Get ", QuotedExcerpt(request.Url()), ": ", problem);
    }
  };

  void Fetch(Attempt& attempt, Exchange next) {
    const auto exchange = std::make_shared<Exchange>(std::move(next));
    auto on_head = [this, &attempt, exchange](const absl::StatusOr<ResponseHead>& head) {
      OnHead(attempt, *exchange, head);
    };
    auto on_body = [&attempt, exchange](const absl::Status& body) {
      attempt.End(JudgeResponse(*exchange, body));
    };
    attempt.Await(dialer_.Get(exchange->request, std::move(on_head), std::move(on_body)));
  }

  void OnHead(Attempt& attempt, Exchange& exchange, const absl::StatusOr<ResponseHead>& head) {
    const auto fail = [&](absl::string_view why) {
      attempt.End(absl::UnknownError(exchange.Explain(why)));
    };
    const auto go_on = [&](HttpGetRequest request) {
      if (exchange.number == kMaxRequests) {
        fail("stopped after 10 redirects");
        return;
      }
      Fetch(attempt, {std::move(request), exchange.purpose, exchange.number + 1});
    };
    // The kubelet once ignored a hook's scheme, and still falls back for the pods that rely on it.
    if (exchange.purpose == Purpose::kHook && absl::IsFailedPrecondition(head.status())) {
      go_on(WithoutTls(exchange.request));
      return;
    }
    if (!head.ok()) {
      fail(head.status().message());
      return;
    }
    const auto redirect = PlanRedirect(exchange.request, *head);
    if (!redirect.ok()) {
      fail(redirect.status().message());
      return;
    }
    if (redirect->has_value()) {
      go_on(**redirect);
      return;
    }

    exchange.status = head->status;
    const absl::Status late_body = absl::DeadlineExceededError("timed out reading the body");
    attempt.ChangeResultAtDeadline(JudgeResponse(exchange, late_body));
  }

  // Any response passes a hook. As with the kubelet, a probe whose response has a broken body
  // counts as neither a success nor a failure.
  static absl::Status JudgeResponse(const Exchange& exchange, const absl::Status& body) {
    if (exchange.purpose == Purpose::kHook) return absl::OkStatus();
    if (!body.ok()) return absl::UnavailableError(exchange.Explain(body.message()));
    if (exchange.status >= 200 && exchange.status < 400) return absl::OkStatus();
    return absl::UnknownError(absl::StrCat("HTTP probe failed with statuscode: ", exchange.status));
  }

  void Connect(Attempt& attempt, const ProbeTarget& target, const v1::TCPSocketAction& action,
               absl::Duration timeout) {
    const absl::StatusOr<TcpAddress> server =
        ResolveHostPort(action.host(), action.port(), target.container, target.pod_ip);
    if (!server.ok()) {
      attempt.Abandon(server.status().message());
      return;
    }
    attempt.Limit(timeout, absl::StrCat("dial tcp ", server->ToString()));
    attempt.Await(
        dialer_.Connect(*server, [&attempt](const absl::Status& result) { attempt.End(result); }));
  }

  void Grpc(Attempt& attempt, const ProbeTarget& target, const v1::GRPCAction& action,
            absl::Duration timeout) {
    if (target.pod_ip.empty()) {
      attempt.Abandon("the pod has no address yet");
      return;
    }
    attempt.Await(CheckGrpcHealth(loop_, TcpAddress{target.pod_ip, action.port()}.ToString(),
                                  action.service(), timeout,
                                  [&attempt](const absl::Status& result) { attempt.End(result); }));
  }

  EventLoop& loop_;
  Cri& cri_;
  Dialer dialer_;
};

}  // namespace

std::unique_ptr<Prober> NewProber(EventLoop& loop, Cri& cri) {
  return std::make_unique<NetworkProber>(loop, cri);
}

}  // namespace pinnace::kubelet_agent
