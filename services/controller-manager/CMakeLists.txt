pinnace_library(controller_manager FOLDERS shared replicas nodes cleanup endpoints
  DEPS pinnace_client pinnace_api pinnace_base)
pinnace_program(pinnace-controller-manager DEPS controller_manager pinnace_rpc pinnace_base)
