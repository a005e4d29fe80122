pinnace_library(scheduler FOLDERS index rules
  DEPS pinnace_client pinnace_api pinnace_base
  TEST_DEPS pinnace_codec)
pinnace_program(pinnace-scheduler DEPS scheduler pinnace_rpc pinnace_base)

if(TARGET scheduler_test)
  target_sources(scheduler_test PRIVATE testing/plain_scheduler.cc testing/random_objects.cc)
endif()
