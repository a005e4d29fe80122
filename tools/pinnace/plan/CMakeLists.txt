pinnace_library(plan
  DEPS drill cli simulation controller_manager scheduler pinnace_scheduler_proto pinnace_codec
    pinnace_client pinnace_api pinnace_base)
