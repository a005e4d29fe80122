pinnace_library(plan DEPS drill)
