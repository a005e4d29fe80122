#pragma once

#include "tools/local/feedback.h"

namespace pinnace::cli {

// Returns a Feedback that shows warnings, and a Progress line for each step, on standard error.
local::Feedback TerminalFeedback();

}  // namespace pinnace::cli
