pinnace_library(plan DEPS inspect simulation controller_manager scheduler)
