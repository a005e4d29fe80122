#pragma once

#include "pinnace/config/drill.pb.h"
#include "tools/drill/read_context.h"

namespace pinnace::drill {

std::vector<Expectation> ReadExpectations(
    const google::protobuf::RepeatedPtrField<config::DrillExpectation>& list,
    const std::string& path, ReadContext& context);

// Each names a workload, a pod, or pods by a selector.
std::vector<Subject> ReadPodSubjects(
    const google::protobuf::RepeatedPtrField<config::DrillPods>& list, const std::string& path,
    ReadContext& context);

}  // namespace pinnace::drill
