#pragma once

#include <string>

#include "libs/text/json.h"
#include "tools/plan/plan.h"

// The two forms in which a plan is shown. docs/plan.md describes both.
namespace pinnace::plan {

Json PlanToJson(const Plan& plan);
std::string PlanToText(const Plan& plan);

}  // namespace pinnace::plan
