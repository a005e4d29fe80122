#pragma once

#include <string>
#include <vector>

namespace google::protobuf {
class DescriptorPool;
}

namespace pinnace {

class Server;

// Returns the API as users see it, with its comments: all packages named v1, and what that
// imports. The descriptors are parsed at first use, so they cost nothing until a caller asks for
// them.
const google::protobuf::DescriptorPool& PublicDescriptors();

// Serves gRPC reflection (v1 and v1alpha) to anyone. It lists `services`, health and itself.
void AddReflectionService(Server& server, std::vector<std::string> services);

}  // namespace pinnace
