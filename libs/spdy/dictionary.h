#pragma once

#include <string>

namespace pinnace::spdy {

// Returns the dictionary that zlib is primed with before the first header block, as SPDY/3 fixes it
// (section 2.6.10.1).
const std::string& HeaderDictionary();

}  // namespace pinnace::spdy
