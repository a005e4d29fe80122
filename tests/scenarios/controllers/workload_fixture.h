#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/kinds/manifests/manifest.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {

inline std::unique_ptr<Message> FromYaml(const std::string& yaml) {
  absl::StatusOr<std::vector<Manifest>> manifests = ReadManifests(yaml, "test");
  EXPECT_THAT(manifests.status(), IsOk());
  return std::move(manifests.value().at(0).message);
}

// The fields that a test adds to a workload. Each part is YAML in flow style, and ends in a comma
// unless it is empty.
struct WorkloadParts {
  std::string spec;
  std::string pod_annotations;
  std::string pod_spec;
  std::string annotations;
};

// Returns a workload named "web", whose pods have the label app=web and the image app:1.
inline std::unique_ptr<Message> MakeWorkload(const Kind& kind, const WorkloadParts& parts) {
  constexpr char kManifest[] = R"(
apiVersion: <api_version>
kind: <kind>
metadata: {name: web, annotations: {<annotations>}}
spec: {<spec> <selector> template: {
  metadata: {labels: {app: web}, annotations: {<pod_annotations>}},
  spec: {<pod_spec> containers: [{name: app, image: "app:1"}]}}})";
  const std::string selector = &kind == &kinds::kJob ? "" : "selector: {matchLabels: {app: web}},";
  return FromYaml(absl::StrReplaceAll(kManifest, {{"<api_version>", kind.ApiVersion()},
                                                  {"<kind>", kind.name},
                                                  {"<annotations>", parts.annotations},
                                                  {"<spec>", parts.spec},
                                                  {"<selector>", selector},
                                                  {"<pod_annotations>", parts.pod_annotations},
                                                  {"<pod_spec>", parts.pod_spec}}));
}

inline std::string ImagePatch(const std::string& image) {
  return absl::StrCat(R"({"spec":{"template":{"spec":{"containers":[{"name":"app","image":")",
                      image, R"("}]}}}})");
}

inline std::string ImageOf(const Object& pod) {
  return pod.As<v1::Pod>().spec().containers(0).image();
}

// A scenario about the workload "web".
class WorkloadScenario : public ControllerScenario {
 protected:
  void CreateWorkload(const Kind& kind, const WorkloadParts& parts) {
    Create(*MakeWorkload(kind, parts));
  }
  void PatchWorkload(const Kind& kind, const std::string& json) { Patch(kind, Key("web"), json); }
  template <typename M>
  auto StatusOf() const {
    return cluster_.Find(KindOf(M()), Key("web"))->template As<M>().status();
  }
  // Returns the image of each pod that is not terminating, in the order of the pods' names.
  std::vector<std::string> Images() const {
    std::vector<std::string> images;
    for (const ObjectPtr& pod : Pods()) {
      if (!pod->terminating()) images.push_back(ImageOf(*pod));
    }
    return images;
  }
  std::vector<std::string> NodesOfPods() const {
    std::vector<std::string> nodes;
    for (const ObjectPtr& pod : Pods()) nodes.emplace_back(pod->node_name());
    absl::c_sort(nodes);
    return nodes;
  }
  absl::Status Evict(const Object& pod) {
    return cluster_.Commit({.kind = &kinds::kPod, .key = pod.key(), .action = Write::Evict{}})
        .status;
  }
};

}  // namespace pinnace::test
