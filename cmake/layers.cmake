# Makes the build refuse an include of a header from a layer that is not a dependency.
#
# Each library and program is a layer. It may include its own headers, those of the DEPS in its
# CMakeLists.txt, and those of their DEPS in turn. A dependency must be declared before its user, so
# the layers cannot form a cycle. Tests, fixtures and fuzzers may include anything.

# Records that `target` owns `path`, a folder or a file, and depends on the remaining arguments.
function(_pinnace_add_layer target path)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${path})
  set(visible ${path})
  foreach(dependency IN LISTS ARGN)
    if(TARGET ${dependency})
      get_target_property(visible_to_dependency ${dependency} PINNACE_VISIBLE_LAYERS)
      if(visible_to_dependency)
        list(APPEND visible ${visible_to_dependency})
      endif()
    elseif(dependency MATCHES "^[a-z_]+$")
      message(FATAL_ERROR "${target} depends on ${dependency}, which is not declared before it. "
                          "Dependencies point one way: see the order in the top CMakeLists.txt.")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(${target} PROPERTIES PINNACE_VISIBLE_LAYERS "${visible}")
  set_property(GLOBAL APPEND PROPERTY PINNACE_LAYER_TARGETS ${target})
  set_property(GLOBAL APPEND_STRING PROPERTY PINNACE_LAYER_TABLE "set(visible/${path} ${visible})\n")
endfunction()

# Makes every program wait for check_includes.cmake. Call it once all layers are declared.
function(pinnace_check_layers)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set(table ${PROJECT_BINARY_DIR}/layer_table.cmake)
  get_property(rows GLOBAL PROPERTY PINNACE_LAYER_TABLE)
  file(CONFIGURE OUTPUT ${table} CONTENT "${rows}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    libs/*.h libs/*.cc services/*.h services/*.cc tools/*.h tools/*.cc)
  add_custom_command(
    OUTPUT includes_checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DTABLE=${table} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes_checked
    DEPENDS ${script} ${table} ${sources}
    COMMENT "Checking that no include goes up")
  add_custom_target(check_includes DEPENDS includes_checked)
  get_property(targets GLOBAL PROPERTY PINNACE_LAYER_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      add_dependencies(${target} check_includes)
    endif()
  endforeach()
endfunction()
