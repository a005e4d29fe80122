pinnace_library(controller_manager
  FOLDERS shared replicas nodes cleanup endpoints workloads deployments daemon_sets stateful_sets jobs
          budgets claims
  DEPS pinnace_client pinnace_codec pinnace_api pinnace_base)
pinnace_program(pinnace-controller-manager DEPS controller_manager pinnace_process pinnace_base)
