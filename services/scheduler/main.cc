#include "libs/rpc/component.h"
#include "services/scheduler/scheduler.h"

int main(int argc, char** argv) {
  using namespace pinnace;
  Component component("scheduler", "Places pods on nodes.");
  return component.Main(argc, argv, [&](Environment env, Client& client) -> absl::Status {
    Scheduler scheduler(env, client);
    component.Run();
  });
}
