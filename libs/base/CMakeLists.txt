pinnace_library(pinnace_base DEPS spdlog::spdlog $<LINK_ONLY:Boost::json>)

# CLI11 is all templates and runs once, so optimising it would only slow the build.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
