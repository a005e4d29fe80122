#include "libs/rpc/component.h"
#include "services/scheduler/scheduler.h"

int main(int argc, char** argv) {
  pinnace::Component component("scheduler", "Places pods on nodes.");
  return component.Main(argc, argv,
                        [&](pinnace::Environment env, pinnace::Client& client) -> absl::Status {
                          pinnace::Scheduler scheduler(env, client);
                          component.Run();
                        });
}
