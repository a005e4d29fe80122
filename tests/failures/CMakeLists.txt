file(GLOB drills CONFIGURE_DEPENDS *.yaml ${PROJECT_SOURCE_DIR}/examples/drills/*.yaml)
math(EXPR seeds "${PINNACE_TEST_SEEDS} / 10")
add_test(NAME failures COMMAND pinnace drill --seeds ${seeds} ${drills})
