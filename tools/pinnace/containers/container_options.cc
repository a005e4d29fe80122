#include "tools/pinnace/containers/container_options.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/kinds/built_in.h"

namespace pinnace::cli {

void ContainerOptions::AddTo(Command& command) {
  command.Option("pod", words, "The pod, as NAME or pod/NAME").Placeholder("POD").Required();
  command.Option("-n,--namespace", ns, "The namespace (default: default)").Placeholder("NAME");
  command.Option("-c,--container", container, "The container, if the pod has several")
      .Placeholder("NAME");
}

absl::StatusOr<std::string> ContainerOptions::PodName() const {
  if (words.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat("unexpected ", QuotedExcerpt(words[1]),
                                                   ": name one pod, and a container with -c"));
  }
  const std::string& name = words.front();
  const size_t slash = name.find('/');
  if (slash == std::string::npos) return name;
  if (BuiltInCatalog().FindBySpelling(name.substr(0, slash)) != &kinds::kPod) {
    return absl::InvalidArgumentError(
        absl::StrCat(QuotedExcerpt(name), " is not a pod; `pinnace get pods` lists them"));
  }
  return name.substr(slash + 1);
}

}  // namespace pinnace::cli
