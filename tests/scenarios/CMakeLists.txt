# Stories that need several services, told on virtual time.
add_subdirectory(controllers)
add_subdirectory(scheduling)
add_subdirectory(nodes)
