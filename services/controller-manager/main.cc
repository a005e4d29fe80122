#include "libs/process/component.h"
#include "services/controller-manager/controller_manager.h"

int main(int argc, char** argv) {
  pinnace::Component component("controller-manager", "Makes what exists match what is wanted.");
  bool elect = false;
  component.AddElectionFlag(elect);
  return component.Main(argc, argv,
                        [&](pinnace::Environment env, pinnace::Client& client) -> absl::Status {
                          pinnace::ControllerManager controller_manager(env, client, elect);
                          component.Run();
                        });
}
