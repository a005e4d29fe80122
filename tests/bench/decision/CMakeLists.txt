pinnace_program(pinnace-bench-decision DEPS pinnace_allocator bench scheduler benchmark::benchmark)
set_target_properties(pinnace-bench-decision PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
