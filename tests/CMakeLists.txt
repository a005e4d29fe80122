add_subdirectory(support)
add_subdirectory(scenarios)
add_subdirectory(integration)
add_subdirectory(bench)
