# cmake -DROOT=FOLDER -DTABLE=FILE -P check_includes.cmake
#
# Fails if a source under ROOT includes a header of a layer that it may not see. For each layer,
# TABLE sets the variable visible/LAYER to the layers that it may see. layers.cmake writes TABLE.
cmake_minimum_required(VERSION 3.25)
include(${TABLE})

# Sets `result` to the layer that owns `path`: the path itself, or the nearest folder above it.
function(find_layer result path)
  while(path AND NOT DEFINED visible/${path})
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/libs/* ${ROOT}/services/* ${ROOT}/tools/*)
list(FILTER sources INCLUDE REGEX "\\.(h|cc)$")
list(FILTER sources EXCLUDE REGEX "_(test|fuzz)\\.cc$|_fixture\\.h$|/testing/")

set(complaints "")
foreach(source IN LISTS sources)
  find_layer(layer ${source})
  file(STRINGS ${ROOT}/${source} headers REGEX "^#include \"(libs|services|tools|tests)/")
  list(TRANSFORM headers REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(header IN LISTS headers)
    find_layer(layer_of_header ${header})
    if(NOT layer_of_header IN_LIST visible/${layer})
      string(APPEND complaints "  ${source} may not include ${header}\n")
    endif()
  endforeach()
endforeach()

if(complaints)
  message(FATAL_ERROR "${complaints}"
    "If the header's library comes earlier in the top CMakeLists.txt, add it to the DEPS of the "
    "source's folder. Otherwise move the code that both need into a library below them.")
endif()
