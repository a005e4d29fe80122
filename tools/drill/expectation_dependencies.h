#pragma once

#include "tools/drill/expectation.h"

// What each condition of an expectation depends on, and so what can put it in doubt.
namespace pinnace::drill {

// Whether any single pod can break the expectation. A single pod cannot break a lower bound, since
// the other pods can meet it.
bool DependsOnEveryPod(const Expectation& expectation);

// Whether a container that exits unseen could break the expectation without anyone knowing.
// Readiness does not depend on such exits, since the pods of a node that cannot report are marked
// not ready.
bool DependsOnExits(const Expectation& expectation);

// Whether the expectation says when or how a pod that is meant to finish does so.
bool DependsOnFinishing(const Expectation& expectation);

// Returns the expectation without the conditions that only the control plane can break. The
// remaining conditions may have broken while no node could report.
Expectation PartThatNodesReport(Expectation expectation);

}  // namespace pinnace::drill
