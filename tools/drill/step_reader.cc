#include "tools/drill/step_reader.h"

#include <algorithm>
#include <map>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/kinds/built_in.h"
#include "libs/object/well_known.h"
#include "libs/views/workloads.h"
#include "tools/drill/expectation_reader.h"

namespace pinnace::drill {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Words = std::vector<absl::string_view>;

// The time limit of a drain that has no `within`.
constexpr absl::Duration kTimeToDrain = absl::Minutes(2);

// Reads the steps of one drill, in order. A step has one verb, such as `scale: deployment/web`, and
// may have modifiers, such as `replicas: 3`.
class StepReader {
 public:
  explicit StepReader(ReadContext& context) : context_(context) {}

  Step Read(const config::DrillStep& written, const std::string& path) {
    written_ = &written;
    path_ = path;
    Step step{.where = context_.document.Locate(path)};
    const Verb* verb = ParseFields();
    if (verb == nullptr || !CheckModifiers(*verb)) return step;
    if (written.has_at()) {
      step.at = ReadAt();
      earliest_start_ = step.at;
    }
    step.action = (this->*verb->read)();
    if (const auto* wait = std::get_if<Wait>(&step.action)) earliest_start_ += wait->span;
    if (const auto* always = std::get_if<Always>(&step.action)) earliest_start_ += always->span;
    return step;
  }

 private:
  struct Verb {
    absl::string_view name;
    Action (StepReader::*read)();
    Words required;  // The modifiers that the verb must have.
    Words optional;  // The modifiers that it may have, besides `at`.
  };

  static const std::vector<Verb>& Verbs() {
    static const std::vector<Verb> kAll = {
        {"wait", &StepReader::ReadWait},
        {"apply", &StepReader::ReadApply},
        {"restart", &StepReader::ReadRestart, {}, {"namespace"}},
        {"scale", &StepReader::ReadScale, {"replicas"}, {"namespace"}},
        {"delete", &StepReader::ReadDelete, {}, {"namespace", "selector", "count"}},
        {"crash", &StepReader::ReadCrash, {}, {"namespace", "selector", "count", "container"}},
        {"drain", &StepReader::ReadDrain, {}, {"within"}},
        {"uncordon", &StepReader::ReadUncordon},
        {"stop", &StepReader::ReadFault<v1::Fault::STOP>},
        {"kill", &StepReader::ReadFault<v1::Fault::STOP>},
        {"pause", &StepReader::ReadFault<v1::Fault::PAUSE>},
        {"partition", &StepReader::ReadFault<v1::Fault::PARTITION>},
        {"delay", &StepReader::ReadFault<v1::Fault::DELAY>, {"by"}},
        {"dropReplies", &StepReader::ReadFault<v1::Fault::DROP_REPLIES>},
        {"start", &StepReader::ReadHeal},
        {"heal", &StepReader::ReadHeal},
        {"eventually", &StepReader::ReadEventually, {"within"}},
        {"always", &StepReader::ReadAlways, {"for"}},
    };
    return kAll;
  }

  std::string PathOf(absl::string_view field) const { return absl::StrCat(path_, ".", field); }
  void Fail(absl::string_view complaint) { context_.Fail(PathOf(verb_), complaint); }

  // Sets `verb_`, `value_` and `modifiers_` from the step's fields, and returns the verb. Returns
  // null, after noting a mistake, unless the step has exactly one verb.
  const Verb* ParseFields() {
    std::vector<const Field*> fields;
    config::DrillStep::GetReflection()->ListFields(*written_, &fields);
    Words verbs;
    modifiers_.clear();
    for (const Field* field : fields) {
      const bool is_verb = field->number() < config::DrillStep::kAtFieldNumber;
      if (!is_verb) {
        modifiers_.emplace_back(field->json_name());
        continue;
      }
      verbs.emplace_back(field->json_name());
      if (!field->is_repeated()) {
        value_ = config::DrillStep::GetReflection()->GetString(*written_, field);
      }
    }
    if (verbs.size() == 1) {
      verb_ = verbs[0];
      return &*std::ranges::find(Verbs(), verb_, &Verb::name);
    }
    if (verbs.empty()) {
      const auto append_name = [](std::string* out, const Verb& verb) {
        absl::StrAppend(out, verb.name);
      };
      context_.Fail(path_,
                    "does nothing; give one of " + absl::StrJoin(Verbs(), ", ", append_name));
    } else {
      context_.Fail(path_, absl::StrCat("has ", absl::StrJoin(verbs, " and "),
                                        "; a step does one thing, so start each with \"- \""));
    }
    return nullptr;
  }

  // Notes each modifier that does not go with the verb. Returns false if a required one is missing.
  bool CheckModifiers(const Verb& verb) {
    for (const absl::string_view name : modifiers_) {
      if (name != "at" && !absl::c_linear_search(verb.required, name) &&
          !absl::c_linear_search(verb.optional, name)) {
        context_.Fail(PathOf(name), absl::StrCat("does not go with ", verb_, "; remove it"));
      }
    }
    for (const absl::string_view name : verb.required) {
      if (!absl::c_linear_search(modifiers_, name)) {
        Fail(absl::StrCat("needs \"", name, "\" beside it"));
        return false;
      }
    }
    return true;
  }

  absl::Duration ReadAt() {
    const absl::Duration at = context_.ReadDuration(written_->at(), PathOf("at"));
    if (at < earliest_start_) {
      context_.Fail(PathOf("at"),
                    absl::StrCat("steps are taken in order, and those above last until at least ",
                                 absl::FormatDuration(earliest_start_)));
    }
    return at;
  }

  // Notes a mistake if the api-server is stopped or paused by the time of this step.
  void RequireApiServer() {
    const auto fault = faults_.find(kApiServerName);
    if (fault == faults_.end()) return;
    if (Halts(fault->second.type())) {
      Fail(absl::StrCat("the ", Describe(fault->second),
                        " by then, and this step needs it; start it first"));
    }
  }

  inspect::ObjectRef ReadObject() {
    RequireApiServer();
    return context_.ReadRef(value_, written_->namespace_(), PathOf(verb_));
  }

  // Reads KIND/NAME, or "pods" with a selector.
  Subject ReadSubject() {
    if (written_->has_count() && written_->count() < 1) {
      context_.Fail(PathOf("count"), "must be at least 1");
    }
    if (!written_->has_selector()) return {ReadObject()};
    RequireApiServer();
    if (BuiltInCatalog().FindBySpelling(value_) != &kinds::kPod) {
      Fail("must be \"pods\" when there is a selector");
    }
    return context_.ReadSelector(written_->selector(), written_->namespace_(), PathOf("selector"));
  }

  // Reads and returns a fault's target. For a zone, returns the target of each of its nodes.
  std::vector<std::string> ReadTargets() {
    absl::StatusOr<std::vector<std::string>> targets = ExpandTarget(value_, context_.nodes);
    if (value_ == kClientTarget) {
      targets = absl::InvalidArgumentError("a drill has no client but itself");
    }
    if (!targets.ok()) Fail(targets.status().message());
    return std::move(targets).value_or(std::vector<std::string>());
  }

  std::vector<std::string> ReadNodeNames() {
    RequireApiServer();
    std::vector<std::string> nodes;
    for (const std::string& target : ReadTargets()) {
      nodes.push_back(NodeOfTarget(target).value_or(""));
      if (nodes.back().empty()) Fail("must be node/NAME or zone/NAME");
    }
    return nodes;
  }

  Action ReadWait() { return Wait{context_.ReadDuration(value_, PathOf(verb_))}; }

  Action ReadApply() {
    RequireApiServer();
    Apply apply{value_, context_.Declare(context_.ReadFiles(value_, PathOf(verb_)))};
    for (const auto& [manifest, key] : apply.manifests) {
      if (manifest.kind == &kinds::kNode && context_.nodes.Find(key) == nullptr) {
        Fail(absl::StrCat("a step cannot add the node ", key.name,
                          "; have it from the start, and stop it until it is wanted"));
      }
    }
    return apply;
  }

  Action ReadRestart() {
    const inspect::ObjectRef ref = ReadObject();
    constexpr const Kind* kRestartable[] = {&kinds::kDeployment, &kinds::kStatefulSet,
                                            &kinds::kDaemonSet};
    if (ref.kind != nullptr && !absl::c_linear_search(kRestartable, ref.kind)) {
      Fail("must be a Deployment, StatefulSet or DaemonSet; for a node, use stop and start");
    }
    return Restart{ref};
  }

  Action ReadScale() {
    const inspect::ObjectRef ref = ReadObject();
    if (ref.kind == nullptr) return Scale{};
    const KindVersion* served =
        context_.catalog.FindVersionBySpelling(value_.substr(0, value_.find('/')));
    if (served->FindSubresource(Subresource::kScale.name()) == nullptr) {
      Fail(absl::StrCat("a ", ref.kind->name, " cannot be scaled"));
    }
    if (written_->replicas() < 0) context_.Fail(PathOf("replicas"), "must not be negative");
    return Scale{ref, written_->replicas(), ref.kind->custom() ? served->version : ""};
  }

  Action ReadDelete() {
    if (written_->has_count() && !written_->has_selector()) {
      context_.Fail(PathOf("count"), "needs a selector");
    }
    return Delete{ReadSubject(),
                  written_->has_count() ? std::optional(written_->count()) : std::nullopt};
  }

  Action ReadCrash() {
    Subject subject = ReadSubject();
    if (const Kind* kind = subject.ref.kind;
        kind != nullptr && kind != &kinds::kPod && !IsWorkload(*kind)) {
      Fail("must be a pod or a workload; for a node, use stop");
    }
    return Crash{std::move(subject), std::max(written_->count(), 1), written_->container()};
  }

  Action ReadDrain() {
    return Drain{value_, ReadNodeNames(), written_->has_within() ? ReadWithin() : kTimeToDrain};
  }

  Action ReadUncordon() { return Uncordon{value_, ReadNodeNames()}; }

  template <v1::Fault::Type kType>
  Action ReadFault() {
    if (kType != v1::Fault::STOP) RequireApiServer();
    InjectFaults inject{.description = absl::StrCat(
                            verb_, " ", value_, written_->has_by() ? " by " : "", written_->by())};
    const absl::Duration delay = written_->has_by()
                                     ? context_.ReadDuration(written_->by(), PathOf("by"))
                                     : absl::ZeroDuration();
    if (!CheckFault(MakeFault(value_, kType, delay)).ok() && written_->has_by()) {
      context_.Fail(PathOf("by"), "must be more than 0s, and at most 1h");
    }
    const std::vector<std::string> targets = ReadTargets();
    // A fault of a zone skips the nodes that have the same fault already, unless every node of the
    // zone has it.
    const bool all_faulty =
        absl::c_all_of(targets, [&](const std::string& each) { return faults_.contains(each); });
    for (const std::string& target : targets) {
      const auto [fault, is_new] = faults_.emplace(target, MakeFault(target, kType, delay));
      if (is_new) {
        inject.faults.push_back(fault->second);
      } else if (fault->second.type() != kType || all_faulty) {
        Fail(absl::StrCat(Describe(fault->second), " by then; heal it first"));
      }
    }
    return inject;
  }

  Action ReadHeal() {
    HealFaults heal{.description = absl::StrCat(verb_, " ", value_)};
    std::vector<std::string> targets;
    if (value_ == kAllTargets) {
      for (const auto& [target, fault] : faults_) targets.push_back(target);
    } else {
      targets = ReadTargets();
      if (targets.empty()) return heal;
    }
    for (const std::string& target : targets) {
      const auto fault = faults_.extract(target);
      if (fault.empty()) continue;
      if (fault.mapped().type() != v1::Fault::STOP) RequireApiServer();
      heal.faults.push_back(fault.mapped());
    }
    if (heal.faults.empty()) {
      const std::string what = value_ == kAllTargets ? "the cluster" : value_;
      Fail(absl::StrCat("nothing is wrong with ", what, " by then; remove this step"));
    }
    return heal;
  }

  absl::Duration ReadWithin() {
    return context_.ReadDuration(written_->within(), PathOf("within"));
  }

  Action ReadEventually() {
    return Eventually{ReadExpectations(written_->eventually(), PathOf(verb_), context_),
                      ReadWithin()};
  }

  Action ReadAlways() {
    return Always{ReadExpectations(written_->always(), PathOf(verb_), context_),
                  context_.ReadDuration(written_->for_(), PathOf("for"))};
  }

  ReadContext& context_;
  // The faults that are in force after the steps so far, by target. The api-server's fault sorts
  // first.
  std::map<std::string, v1::Fault> faults_;
  absl::Duration earliest_start_;  // The steps so far last until at least this time.

  // The current step.
  const config::DrillStep* written_ = nullptr;
  std::string path_;
  absl::string_view verb_;
  std::string value_;  // The verb's value, unless that is a list.
  Words modifiers_;
};

}  // namespace

std::vector<Step> ReadSteps(const config::Drill& file, ReadContext& context) {
  if (file.steps().empty()) context.Fail("steps", "a drill needs at least one");
  StepReader reader(context);
  std::vector<Step> steps;
  steps.reserve(file.steps_size());
  for (int i = 0; i < file.steps_size(); ++i) {
    steps.push_back(reader.Read(file.steps(i), absl::StrCat("steps[", i, "]")));
  }
  return steps;
}

}  // namespace pinnace::drill
