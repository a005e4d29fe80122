#include "libs/process/component.h"
#include "services/controller-manager/controller_manager.h"

using pinnace::controller_manager::ControllerManager;

int main(int argc, char** argv) {
  pinnace::Component component("controller-manager", "Makes what exists match what is wanted.");
  ControllerManager::Options options;
  component.AddElectionFlag(options.elect);
  component.command().Option(
      "--node-startup-grace", options.node_startup_grace,
      "After the whole cluster was down, how long to wait for a node to boot (default: 5m)");
  return component.Main(argc, argv,
                        [&](pinnace::Environment env, pinnace::Client& client) -> absl::Status {
                          ControllerManager manager(env, client, options);
                          component.Run();
                        });
}
