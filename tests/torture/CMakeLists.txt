pinnace_library(torture DEPS simulation kubelet_agent pinnace_codec pinnace_client pinnace_views)
pinnace_program(pinnace-torture DEPS pinnace_allocator torture pinnace_base)
set_target_properties(pinnace-torture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_test(NAME torture COMMAND pinnace-torture --seeds ${PINNACE_TEST_SEEDS})
