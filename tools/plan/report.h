#pragma once

#include <string>

#include "libs/text/json.h"
#include "tools/plan/forecast.h"

// A plan's JSON, which docs/plan.md describes, and its text, which is made from that.
namespace pinnace::plan {

boost::json::array HarmsToJson(const std::vector<Harm>& harmed);
boost::json::array DoubtsToJson(const std::set<Doubt>& doubts);
boost::json::object ForecastToJson(const Forecast& forecast);

std::string ForecastText(const boost::json::object& forecast);
std::string SurvivalText(const boost::json::object& survival);

}  // namespace pinnace::plan
