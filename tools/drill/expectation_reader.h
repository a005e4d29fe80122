#pragma once

#include "pinnace/config/drill.pb.h"
#include "tools/drill/reading.h"

namespace pinnace::drill {

std::vector<Expectation> ReadExpectations(
    const google::protobuf::RepeatedPtrField<config::DrillExpectation>& list,
    const std::string& path, Reading& reading);

// Each names a workload, a pod, or pods by a selector.
std::vector<Subject> ReadPodSubjects(
    const google::protobuf::RepeatedPtrField<config::DrillPods>& list, const std::string& path,
    Reading& reading);

}  // namespace pinnace::drill
