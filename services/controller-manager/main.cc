#include "libs/rpc/component.h"
#include "services/controller-manager/controller_manager.h"

int main(int argc, char** argv) {
  using namespace pinnace;
  Component component("controller-manager", "Makes what exists match what is wanted.");
  return component.Main(argc, argv, [&](Environment env, Client& client) -> absl::Status {
    ControllerManager controller_manager(env, client);
    component.Run();
  });
}
