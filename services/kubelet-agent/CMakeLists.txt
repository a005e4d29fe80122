pinnace_library(kubelet_agent FOLDERS runtimes/simulated DEPS pinnace_faults pinnace_client pinnace_api pinnace_base)
add_subdirectory(faults)
add_subdirectory(network)
add_subdirectory(runtimes/cri)
pinnace_program(pinnace-kubelet-agent
  DEPS agent_faults cri_runtime cri_home cri_images cri_probes cri_streams cri_client agent_network
       kubelet_agent pinnace_faults pinnace_codec pinnace_process pinnace_rpc pinnace_base)
