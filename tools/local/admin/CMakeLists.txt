# What an administrator does with a cluster: snapshots, certificates, kubeconfigs, images and more.
pinnace_library(local_admin DEPS local pinnace_agent_proto pinnace_snapshots_proto)
pinnace_optimise_lightly(local_admin)
