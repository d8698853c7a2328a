# find_package(ferry [COMPONENTS cuda file schema]) defines ferry::ferry, and each optional part that
# was installed and whose dependencies are found.

include(${CMAKE_CURRENT_LIST_DIR}/ferry-dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ferry-ferry-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ferry-command-targets.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/ferry-schema.cmake)

foreach(ferry_part cuda file schema)
  if(ferry_${ferry_part}_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/ferry-${ferry_part}-targets.cmake OPTIONAL)
  endif()
  if(NOT TARGET ferry::${ferry_part})
    set(ferry_${ferry_part}_FOUND FALSE)
  endif()
endforeach()

foreach(ferry_part IN LISTS ferry_FIND_COMPONENTS)
  if(ferry_FIND_REQUIRED_${ferry_part} AND NOT TARGET ferry::${ferry_part})
    set(ferry_FOUND FALSE)
    set(ferry_NOT_FOUND_MESSAGE "ferry::${ferry_part} is not available. Its dependencies must be \
found both here and when Ferry is built: the CUDA Toolkit for cuda, xxHash and pkg-config for file, \
FlatBuffers for schema.")
  endif()
endforeach()
