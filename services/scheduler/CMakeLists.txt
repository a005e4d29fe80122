pinnace_library(scheduler
  DEPS pinnace_checks pinnace_client pinnace_codec pinnace_views pinnace_contracts
  TEST_DEPS pinnace_kinds)
target_link_libraries(scheduler PUBLIC pinnace_scheduler_proto)
# A decision is a dozen loops over all nodes, which GCC vectorises at -O2 only if told to.
target_compile_options(scheduler PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic> -fno-trapping-math)
pinnace_program(pinnace-scheduler DEPS scheduler pinnace_process pinnace_rpc pinnace_base)
