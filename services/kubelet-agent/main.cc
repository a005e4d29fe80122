#include <string>
#include <vector>

#include <absl/strings/str_split.h>

#include "libs/base/files.h"
#include "libs/codec/manifest.h"
#include "libs/rpc/component.h"
#include "services/kubelet-agent/agent.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"

namespace pinnace {
namespace {

struct NodeFlags {
  std::string file;
  std::string name;
  std::vector<std::string> labels;
};

absl::StatusOr<std::vector<v1::Node>> ReadNodes(const std::string& file) {
  const absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok()) return text.status();
  const absl::StatusOr<std::vector<Manifest>> manifests = ReadManifests(*text, file);
  if (!manifests.ok()) return manifests.status();
  std::vector<v1::Node> nodes;
  for (const Manifest& manifest : *manifests) {
    if (manifest.kind != &kinds::kNode) {
      return absl::InvalidArgumentError(manifest.Explain("kind", "must be Node"));
    }
    nodes.push_back(static_cast<const v1::Node&>(*manifest.message));
  }
  if (nodes.empty()) return absl::InvalidArgumentError(file + " holds no Node");
  return nodes;
}

absl::StatusOr<std::vector<v1::Node>> NodesFrom(const NodeFlags& flags) {
  if (flags.file.empty() == flags.name.empty()) {
    return absl::InvalidArgumentError("give either --nodes-file or --node-name");
  }
  if (!flags.file.empty()) return ReadNodes(flags.file);
  v1::Node node;
  node.mutable_metadata()->set_name(flags.name);
  for (const std::string& label : flags.labels) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(label, absl::MaxSplits('=', 1));
    (*node.mutable_metadata()->mutable_labels())[parts.first] = parts.second;
  }
  return std::vector{node};
}

int Main(int argc, char** argv) {
  Component component("kubelet-agent", "Hosts nodes and runs their pods.");
  NodeFlags flags;
  Command& command = component.command();
  command.Option("--node-name", flags.name, "The one node to host").Placeholder("NAME");
  command.Option("--node-label", flags.labels, "A label for that node").Placeholder("KEY=VALUE");
  command.Option("--nodes-file", flags.file, "Node manifests, to host several").Placeholder("FILE");
  return component.Main(argc, argv, [&](Environment env, Client& client) -> absl::Status {
    const absl::StatusOr<std::vector<v1::Node>> nodes = NodesFrom(flags);
    if (!nodes.ok()) return nodes.status();
    SimulatedRuntime runtime(env);
    const Agent agent(env, client, runtime, *nodes);
    component.Run();
  });
}

}  // namespace
}  // namespace pinnace

int main(int argc, char** argv) { return pinnace::Main(argc, argv); }
