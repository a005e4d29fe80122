pinnace_library(pinnace_base DEPS spdlog::spdlog)
