add_subdirectory(client)
add_subdirectory(pod_setup)
add_subdirectory(images)
add_subdirectory(probes)
add_subdirectory(streams)
pinnace_library(cri_runtime DEPS cri_pod_setup cri_images cri_probes)
# Asio is slow to compile, so an edit elsewhere must not compile it again.
set_source_files_properties(shutdown_signal.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
