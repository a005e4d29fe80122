#pragma once

#include "tools/drill/expectation.h"

// What each condition of an expectation depends on, and so what can put it in doubt.
namespace pinnace::drill {

// Whether any one pod can break it. A lower bound can be met by the other pods.
bool DependsOnEveryPod(const Expectation& expectation);

// Whether a container that exits unseen would break it unseen. A node that cannot report has its
// pods marked not ready, so readiness does not depend on that.
bool DependsOnExits(const Expectation& expectation);

// Whether it says when or how a pod that is meant to finish does so.
bool DependsOnFinishing(const Expectation& expectation);

// The expectation less the conditions that only the control plane can break. What is left can have
// broken while no node could report.
Expectation PartThatNodesReport(Expectation expectation);

}  // namespace pinnace::drill
