#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/codec/source_object.h"
#include "libs/process/component.h"
#include "libs/rpc/server.h"
#include "services/kubelet-agent/agent.h"
#include "services/kubelet-agent/faults/fault_applier.h"
#include "services/kubelet-agent/faults/fault_follower.h"
#include "services/kubelet-agent/network/pod_network.h"
#include "services/kubelet-agent/runtimes/cri/cri_runtime.h"
#include "services/kubelet-agent/runtimes/cri/machine.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_garbage_collector.h"
#include "services/kubelet-agent/runtimes/cri/shutdown_signal.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_service.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"

namespace pinnace::kubelet_agent {
namespace {

// The flags that say which nodes to host.
struct NodeFlags {
  std::string file;
  std::string name;
  std::vector<std::string> labels;
};

// Reads one object of the nodes' file into `node`, and returns its problems.
ObjectProblems DecodeNode(const Json& object, v1::Node& node) {
  const auto wrong = [](const char* path, const char* what) {
    return ObjectProblems{.errors = {{FieldProblem::Type::kWrongValue, path, what}}};
  };
  if (StringMember(object, "kind") != kinds::kNode.name) return wrong("kind", "must be Node");
  if (StringMember(object, "apiVersion") != kinds::kNode.ApiVersion()) {
    return wrong("apiVersion", "must be v1");
  }
  ObjectProblems problems;
  FromJson(object, node, &problems.errors).IgnoreError();  // The error only sums up the problems.
  return problems;
}

absl::StatusOr<std::vector<v1::Node>> ReadNodes(const std::string& file) {
  const absl::StatusOr<std::string> text = ReadFile(file);
  if (!text.ok()) return text.status();
  std::vector<v1::Node> nodes;
  const auto decode = [&nodes](const Json& object) {
    return DecodeNode(object, nodes.emplace_back());
  };
  const absl::Status status = ReadSourceObjects(*text, file, {.check = decode}).status();
  if (!status.ok()) return status;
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
    const auto& [key, value] = parts;
    (*node.mutable_metadata()->mutable_labels())[key] = value;
  }
  return std::vector{node};
}

// The flags that only a real node takes.
struct CriFlags {
  std::optional<std::string> socket;
  std::optional<std::string> root_dir;
  std::optional<std::string> pod_cidr;
  std::optional<std::string> listen;
};

void AddCriFlags(Command& command, CriFlags& flags) {
  command
      .Option("--cri-socket", flags.socket,
              "containerd's socket (default: /run/containerd/containerd.sock)")
      .Placeholder("PATH");
  command.Option("--root-dir", flags.root_dir, "For pods' volumes (default: /var/lib/pinnace)")
      .Placeholder("DIR");
  command.Option("--pod-cidr", flags.pod_cidr, "The node's pod addresses, such as 10.244.1.0/24")
      .Placeholder("CIDR");
  command
      .Option("--listen", flags.listen,
              "Where to serve logs and exec to the api-server (default: 0.0.0.0:10250)")
      .Placeholder("HOST:PORT");
}

absl::Status RunSimulated(Component& component, Client& client, const CriFlags& flags,
                          const std::vector<v1::Node>& nodes) {
  if (flags.socket || flags.root_dir || flags.pod_cidr || flags.listen) {
    return absl::InvalidArgumentError(
        "--cri-socket, --root-dir, --pod-cidr and --listen need --runtime cri");
  }
  const Environment env = component.loop().environment();
  SimulatedRuntime runtime(env);
  const Agent agent(env, client, runtime, nodes);
  component.Run();
}

// Returns the ports that must stay open in a partition: the agent's own and the api-servers'.
std::set<int> ControlPorts(const Component& component, int own_port) {
  std::set<int> ports = {own_port};
  for (const absl::string_view server : absl::StrSplit(component.server_addresses(), ',')) {
    if (const std::optional<TcpAddress> address = TcpAddress::Parse(server)) {
      ports.insert(address->port);
    }
  }
  return ports;
}

// Runs one real node on containerd. It returns only if it cannot start.
absl::Status RunReal(Component& component, Client& client, const CriFlags& flags,
                     std::vector<v1::Node> nodes) {
  if (nodes.size() != 1) return absl::InvalidArgumentError("--runtime cri hosts only one node");
  if (!flags.pod_cidr) {
    return absl::InvalidArgumentError("--runtime cri needs --pod-cidr, such as 10.244.1.0/24");
  }
  v1::NodeSpec& spec = *nodes[0].mutable_spec();
  spec.set_pod_cidr(*flags.pod_cidr);
  spec.clear_pod_cidrs();
  spec.add_pod_cidrs(*flags.pod_cidr);

  EventLoop& loop = component.loop();
  const Environment env = loop.environment();
  const std::string socket = flags.socket.value_or("/run/containerd/containerd.sock");
  const std::unique_ptr<Cri> cri = ConnectToCri(loop, socket);
  PodSetupOptions setup_options;
  std::error_code error;
  if (flags.root_dir) setup_options.root_dir = std::filesystem::absolute(*flags.root_dir, error);
  if (!error) std::filesystem::create_directories(setup_options.root_dir, error);
  if (error) return absl::InvalidArgumentError("--root-dir: " + error.message());
  const absl::StatusOr<std::unique_ptr<FolderGarbageCollector>> folders =
      FolderGarbageCollector::Open(loop, client, setup_options.root_dir,
                                   nodes[0].metadata().name());
  if (!folders.ok()) return folders.status();

  Server server(component.credentials());
  // The follower is made further down, before the loop runs and so before any call is served.
  std::optional<FaultFollower> faults;
  const AgentService service(server, loop, client, *cri, **folders, socket,
                             [&faults](v1::Fault::Type type, OnApplied done) {
                               return faults->Confirm(type, std::move(done));
                             });
  // Listening comes first, as it stops a second agent from touching the first one's node.
  const absl::StatusOr<int> port = server.Start(flags.listen.value_or("0.0.0.0:10250"));
  if (!port.ok()) return port.status();

  v1::NodeStatus machine = MeasureMachine(setup_options.root_dir);
  machine.mutable_daemon_endpoints()->mutable_kubelet_endpoint()->set_port(*port);
  setup_options.allocatable = AmountsOf(machine.capacity());

  const std::unique_ptr<PodSetupManager> setups =
      NewPodSetupManager(loop, client, **folders, std::move(setup_options));
  const std::unique_ptr<Prober> prober = NewProber(loop, *cri);
  ImagePuller images(env, *cri, client);
  CriRuntime runtime(env, {.cri = *cri, .setups = *setups, .images = images, .prober = *prober},
                     {.machine = std::move(machine),
                      .kernel = DetectKernelFeatures(),
                      .find_address = MachineAddress,
                      .read_kernel_log = ReadKernelLog});
  const absl::StatusOr<Handle> network =
      StartPodNetwork(env, client, loop,
                      {.node_name = nodes[0].metadata().name(),
                       .pod_cidr = *flags.pod_cidr,
                       .on_health = std::bind_front(&CriRuntime::SetNetworkHealth, &runtime)});
  if (!network.ok()) return network.status();
  FaultApplier applier(loop, *cri, runtime,
                       {.own_pods = Ipv4Range::Parse(*flags.pod_cidr).value(),
                        .control_ports = ControlPorts(component, *port)});
  faults.emplace(env, client, nodes[0].metadata().name(),
                 std::bind_front(&FaultApplier::Apply, &applier));
  component.SetProblemFinder([&runtime] {
    const absl::Status health = runtime.Health().value_or(absl::OkStatus());
    if (health.ok()) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat("the node is NotReady: ", health.message()));
  });
  Agent agent(env, client, runtime, nodes);
  const Handle shutdown = OnShutdownSignal(loop, [&] {
    Log(LogLevel::kInfo, "the node is shutting down; stopping its containers");
    agent.StopReporting();
    faults->ShutDown();
    runtime.ShutDown([&loop] { loop.Stop(); });
  });
  component.Run();
}

int Main(int argc, char** argv) {
  Component component("kubelet-agent", "Hosts nodes and runs their pods.");
  NodeFlags flags;
  Command& command = component.command();
  command.Option("--node-name", flags.name, "The one node to host").Placeholder("NAME");
  command.Option("--node-label", flags.labels, "A label for that node").Placeholder("KEY=VALUE");
  command.Option("--nodes-file", flags.file, "Node manifests, to host several").Placeholder("FILE");
  std::string runtime = "simulated";
  command.Option("--runtime", runtime, "What runs the pods; cri is containerd (default: simulated)")
      .OneOf({"simulated", "cri"});
  CriFlags cri_flags;
  AddCriFlags(command, cri_flags);
  return component.Main(argc, argv, [&](Environment, Client& client) -> absl::Status {
    const absl::StatusOr<std::vector<v1::Node>> nodes = NodesFrom(flags);
    if (!nodes.ok()) return nodes.status();
    return runtime == "cri" ? RunReal(component, client, cri_flags, *nodes)
                            : RunSimulated(component, client, cri_flags, *nodes);
  });
}

}  // namespace
}  // namespace pinnace::kubelet_agent

int main(int argc, char** argv) { return pinnace::kubelet_agent::Main(argc, argv); }
