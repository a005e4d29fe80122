pinnace_library(agent_faults
  DEPS cri_runtime cri_streams cri_client agent_network pinnace_containerd_proto pinnace_faults
       pinnace_rpc pinnace_client pinnace_api pinnace_base)
