pinnace_library(kubelet_agent DEPS pinnace_faults pinnace_contracts)
add_subdirectory(network)
add_subdirectory(runtimes/cri)
add_subdirectory(faults)
pinnace_program(pinnace-kubelet-agent
  DEPS agent_faults cri_streams pinnace_codec pinnace_process)
