pinnace_library(scheduler FOLDERS config explain index rules
  DEPS pinnace_client pinnace_codec pinnace_api pinnace_base)
target_link_libraries(scheduler PUBLIC pinnace_scheduler_proto)
pinnace_program(pinnace-scheduler DEPS scheduler pinnace_rpc pinnace_base)

if(TARGET scheduler_test)
  target_sources(scheduler_test PRIVATE testing/plain_scheduler.cc testing/random_objects.cc)
endif()
