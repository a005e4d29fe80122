#include "tools/drill/read_context.h"

#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/kinds/manifests/defined_kind.h"
#include "libs/object/well_known.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/apply/applying.h"

namespace pinnace::drill {
namespace {

constexpr size_t kMaxErrors = 20;

bool IsDeclared(const inspect::ObjectRef& ref, const ReadContext& context) {
  if (ref.kind == &kinds::kNode) return context.nodes.Find(ref.key) != nullptr;
  if (context.declared.contains(ref)) return true;
  // A StatefulSet declares its pods too, since their names are known in advance.
  const std::string set = ref.key.name.substr(0, ref.key.name.rfind('-'));
  return ref.kind == &kinds::kPod &&
         context.declared.contains({&kinds::kStatefulSet, {ref.key.ns, set}});
}

bool IsAddedByControllers(const std::string& label) {
  return label.starts_with("batch.kubernetes.io/") || label.starts_with("apps.kubernetes.io/") ||
         label.starts_with("statefulset.kubernetes.io/") || label == kTemplateHashLabel ||
         label == kRevisionHashLabel || label == "pod-template-generation" || label == "job-name" ||
         label == "controller-uid";
}

std::string AdviceOn(const inspect::ObjectRef& missing, const ReadContext& context) {
  std::vector<absl::string_view> names;
  for (const inspect::ObjectRef& ref : context.declared) {
    if (ref.key.name == missing.key.name) {
      return absl::StrCat("there is ", ref.ToString(),
                          ref.key.ns != missing.key.ns ? ", so give its namespace" : "");
    }
    if (ref.kind == missing.kind) names.emplace_back(ref.key.name);
  }
  const std::optional<absl::string_view> close = ClosestMatch(missing.key.name, names);
  return close ? absl::StrCat("did you mean \"", *close, "\"?") : "add a manifest for it";
}

}  // namespace

void ReadContext::Fail(const std::string& path, absl::string_view complaint) {
  if (errors.size() < kMaxErrors) errors.push_back(document.Explain(path, complaint));
}

absl::Duration ReadContext::ReadDuration(const std::string& text, const std::string& path) {
  absl::Duration span;
  if (absl::ParseDuration(text, &span) && span >= absl::ZeroDuration() && span <= absl::Hours(24)) {
    return span;
  }
  Fail(path, absl::StrCat(QuotedExcerpt(text),
                          " is not a length of time up to 24h, such as 500ms, 10s or 1m30s"));
  return absl::Seconds(1);
}

std::vector<Manifest> ReadContext::ReadFiles(const std::string& named, const std::string& path) {
  absl::StatusOr<std::vector<Manifest>> manifests =
      named.empty() ? absl::InvalidArgumentError("give the path of a file or folder")
                    : source(named);
  if (manifests.ok()) return *std::move(manifests);
  for (const absl::string_view line : absl::StrSplit(manifests.status().message(), '\n')) {
    Fail(path, line);
  }
  return {};
}

std::vector<inspect::NamedManifest> ReadContext::Declare(std::vector<Manifest> manifests) {
  absl::StatusOr<std::vector<inspect::NamedManifest>> named =
      inspect::CompleteManifests(std::move(manifests), /*ns=*/"", catalog);
  if (!named.ok()) {
    errors.emplace_back(named.status().message());
    return {};
  }
  inspect::PutPrerequisitesFirst(*named);
  for (const auto& [manifest, key] : *named) {
    declared.insert({manifest.kind, key});
    if (manifest.kind == &kinds::kPod) {
      pod_labels.push_back({key.ns, MetadataOf(*manifest.message).labels()});
    } else if (IsWorkload(*manifest.kind)) {
      const ObjectPtr workload = Object::From(*manifest.message);
      pod_labels.push_back({key.ns, MetadataInTemplate(TemplateOf(*workload)).labels()});
    } else if (manifest.kind == &kinds::kCustomResourceDefinition) {
      if (absl::Status status = AddDefinedKind(manifest, catalog); !status.ok()) {
        errors.emplace_back(status.message());
      }
    }
  }
  return *std::move(named);
}

inspect::ObjectRef ReadContext::ReadRef(const std::string& text, const std::string& ns,
                                        const std::string& path) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  const auto& [kind_word, name] = parts;
  const Kind* kind = catalog.FindBySpelling(kind_word);
  if (kind == nullptr || name.empty()) {
    Fail(path, absl::StrCat(QuotedExcerpt(text), " is not KIND/NAME, as deployment/web is"));
    return {};
  }
  inspect::ObjectRef ref{kind, {.name = name}};
  if (kind->namespaced) ref.key.ns = ns.empty() ? kDefaultNamespace : ns;
  if (IsDeclared(ref, *this)) return ref;
  Fail(path,
       absl::StrCat("the drill has made no ", ref.ToString(), " by then; ", AdviceOn(ref, *this)));
  return {};
}

Subject ReadContext::ReadSelector(const std::string& text, const std::string& ns,
                                  const std::string& path) {
  absl::StatusOr<Selector> selector = Selector::Parse(text);
  if (!selector.ok()) {
    Fail(path, selector.status().message());
  } else if (selector->empty()) {
    Fail(path, "is empty; write one such as app=web");
  }
  Subject subject = {{&kinds::kPod, {.ns = ns.empty() ? kDefaultNamespace : ns}},
                     selector.value_or(Selector())};
  if (selector.ok()) selectors.push_back({path, subject});
  return subject;
}

void ReadContext::CheckSelectors() {
  for (const auto& [path, subject] : selectors) {
    std::vector<Requirement> requirements = subject.selector.value_or(Selector()).requirements();
    std::erase_if(requirements,
                  [](const Requirement& each) { return IsAddedByControllers(each.key); });
    const Selector selector(requirements);
    const std::string& ns = subject.ref.key.ns;
    const auto matches = [&](const PodLabels& pod) {
      return pod.ns == ns && selector.Matches(Labels(pod.labels));
    };
    if (absl::c_none_of(pod_labels, matches)) {
      Fail(path, absl::StrCat("matches no pod or template of the drill in the namespace ", ns));
    }
  }
}

}  // namespace pinnace::drill
