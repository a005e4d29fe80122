pinnace_library(bench DEPS cli pinnace_faults pinnace_codec pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace-bench DEPS bench cli pinnace_base)
add_subdirectory(decision)
