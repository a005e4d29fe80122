# What a client needs: the connection to the cluster in a folder, and enough knowledge of the
# cluster's processes to say why it does not answer. This is exported as pinnace::client.
pinnace_library(local_client DEPS pinnace_rpc pinnace_faults pinnace_codec)
add_subdirectory(cluster)
add_subdirectory(admin)
