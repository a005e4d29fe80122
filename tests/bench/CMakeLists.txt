pinnace_library(bench DEPS local pinnace_faults pinnace_codec pinnace_client pinnace_views)
pinnace_program(pinnace-bench DEPS bench)
add_subdirectory(decision)
