#pragma once

#include <string>
#include <vector>

#include "pinnace/config/drill.pb.h"
#include "tools/drill/read_context.h"

namespace pinnace::drill {

// Reads the list of expectations at `path`, and notes its mistakes in `context`.
std::vector<Expectation> ReadExpectations(
    const google::protobuf::RepeatedPtrField<config::DrillExpectation>& list,
    const std::string& path, ReadContext& context);

// Reads a list whose items each name a workload, a pod, or pods by a selector.
std::vector<Subject> ReadPodSubjects(
    const google::protobuf::RepeatedPtrField<config::DrillPods>& list, const std::string& path,
    ReadContext& context);

}  // namespace pinnace::drill
