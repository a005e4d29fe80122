#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_validation.h"
#include "libs/object/int_or_percent.h"

namespace pinnace {
namespace {

absl::string_view CheckHeaderName(absl::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-'; };
  if (!name.empty() && absl::c_all_of(name, allowed)) return {};
  return "a header's name is made of letters, digits and '-'";
}

void ValidatePort(const v1::IntOrString& port, const FieldPath& path, FieldErrors& errors) {
  if (port.type() == kIntOrStringNumber) {
    ValidatePortNumber(port.int_val(), path, errors);
  } else if (port.type() == kIntOrStringText) {
    ValidateText(port.str_val(), CheckPortName, path, errors);
  } else {
    errors.Invalid(path.Child("type"), port.type(), "must be 0 for a number or 1 for a name");
  }
}

void ValidateHttpGet(const v1::HTTPGetAction& action, const FieldPath& path, FieldErrors& errors) {
  ValidatePort(action.port(), path.Child("port"), errors);
  ValidateChoice(action.scheme(), {"HTTP", "HTTPS"}, path.Child("scheme"), errors);
  for (const v1::HTTPHeader& header : action.http_headers()) {
    ValidateText(header.name(), CheckHeaderName, path.Child("httpHeaders"), errors);
  }
}

// Validates that a probe or a hook has at most one action, and validates that action.
class ActionValidator {
 public:
  ActionValidator(const FieldPath& path, FieldErrors& errors) : path_(path), errors_(errors) {}

  // Notes that the action `name` is set. Returns true if it is the first action, which the caller
  // should then validate. Refuses any later action.
  bool AddAction(absl::string_view name) {
    if (first_.empty()) {
      first_ = name;
      return true;
    }
    errors_.Forbidden(path_.Child(name),
                      absl::StrCat("only one action is allowed, and ", first_, " is set too"));
    return false;
  }

  // Adds and validates the actions that both probes and hooks may have.
  template <typename Handler>
  void AddCommonActions(const Handler& handler) {
    if (handler.has_exec()) {
      const bool is_first = AddAction("exec");
      if (is_first && handler.exec().command().empty()) {
        errors_.Required(path_.Child("exec").Child("command"));
      }
    }
    if (handler.has_http_get()) {
      const bool is_first = AddAction("httpGet");
      if (is_first) ValidateHttpGet(handler.http_get(), path_.Child("httpGet"), errors_);
    }
    if (handler.has_tcp_socket()) {
      const bool is_first = AddAction("tcpSocket");
      if (is_first) {
        ValidatePort(handler.tcp_socket().port(), path_.Child("tcpSocket").Child("port"), errors_);
      }
    }
  }

  bool empty() const { return first_.empty(); }

 private:
  const FieldPath& path_;
  FieldErrors& errors_;
  absl::string_view first_;  // The name of the first action, or empty if there is none yet.
};

void ValidateHook(const v1::LifecycleHandler& hook, int64_t grace_seconds, const FieldPath& path,
                  FieldErrors& errors) {
  ActionValidator actions(path, errors);
  actions.AddCommonActions(hook);
  if (hook.has_sleep()) {
    const bool is_first = actions.AddAction("sleep");
    const int64_t seconds = hook.sleep().seconds();
    if (is_first && (seconds < 0 || seconds > grace_seconds)) {
      errors.Invalid(path.Child("sleep"), seconds,
                     absl::StrCat("must be from 0 to terminationGracePeriodSeconds, which is ",
                                  grace_seconds));
    }
  }
  if (actions.empty()) errors.Required(path, "give an action: exec, httpGet or sleep");
}

// What a probe's failure does. A liveness or startup probe kills the container, and a readiness
// probe marks it unready.
enum class OnFailure { kKill, kMarkUnready };

void ValidateProbe(const v1::Probe& probe, OnFailure on_failure, const FieldPath& path,
                   FieldErrors& errors) {
  ActionValidator actions(path, errors);
  actions.AddCommonActions(probe.handler());
  if (probe.handler().has_grpc()) {
    const bool is_first = actions.AddAction("grpc");
    if (is_first) {
      ValidatePortNumber(probe.handler().grpc().port(), path.Child("grpc").Child("port"), errors);
    }
  }
  if (actions.empty()) errors.Required(path, "give an action: exec, httpGet, tcpSocket or grpc");

  ValidateNotNegative(probe.initial_delay_seconds(), path.Child("initialDelaySeconds"), errors);
  ValidateNotNegative(probe.timeout_seconds(), path.Child("timeoutSeconds"), errors);
  ValidateNotNegative(probe.period_seconds(), path.Child("periodSeconds"), errors);
  ValidateNotNegative(probe.success_threshold(), path.Child("successThreshold"), errors);
  ValidateNotNegative(probe.failure_threshold(), path.Child("failureThreshold"), errors);
  if (on_failure == OnFailure::kKill && probe.success_threshold() != 1) {
    errors.Invalid(path.Child("successThreshold"), probe.success_threshold(),
                   "must be 1, except in a readiness probe");
  }
  if (!probe.has_termination_grace_period_seconds()) return;
  const int64_t grace = probe.termination_grace_period_seconds();
  const FieldPath grace_path = path.Child("terminationGracePeriodSeconds");
  if (on_failure == OnFailure::kMarkUnready) {
    errors.Invalid(grace_path, grace, "a readiness probe stops no container, so remove it");
  } else if (grace <= 0) {
    errors.Invalid(grace_path, grace, "must be at least 1");
  }
}

}  // namespace

void ValidateProbesAndHooks(const v1::Container& container, int64_t grace_seconds,
                            const FieldPath& path, FieldErrors& errors) {
  const v1::Lifecycle& hooks = container.lifecycle();
  const FieldPath lifecycle = path.Child("lifecycle");
  if (hooks.has_post_start()) {
    ValidateHook(hooks.post_start(), grace_seconds, lifecycle.Child("postStart"), errors);
  }
  if (hooks.has_pre_stop()) {
    ValidateHook(hooks.pre_stop(), grace_seconds, lifecycle.Child("preStop"), errors);
  }
  if (container.has_liveness_probe()) {
    ValidateProbe(container.liveness_probe(), OnFailure::kKill, path.Child("livenessProbe"),
                  errors);
  }
  if (container.has_readiness_probe()) {
    ValidateProbe(container.readiness_probe(), OnFailure::kMarkUnready,
                  path.Child("readinessProbe"), errors);
  }
  if (container.has_startup_probe()) {
    ValidateProbe(container.startup_probe(), OnFailure::kKill, path.Child("startupProbe"), errors);
  }
}

}  // namespace pinnace
