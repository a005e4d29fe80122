pinnace_library(kubelet_agent DEPS pinnace_faults pinnace_client pinnace_views pinnace_contracts)
add_subdirectory(network)
add_subdirectory(runtimes/cri)
add_subdirectory(faults)
pinnace_program(pinnace-kubelet-agent
  DEPS agent_faults cri_runtime cri_pod_setup cri_images cri_probes cri_streams cri_client agent_network
       kubelet_agent pinnace_faults pinnace_codec pinnace_process pinnace_rpc pinnace_base)
