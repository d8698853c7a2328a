# ferry_schema_library(<name> SCHEMAS <file>... [INCLUDE_DIRS <dir>...] [FLATC_ARGS <flag>...])
#
# Adds a library of NAME_ferry.h, NAME_ferry_objects.h and flatc's NAME_generated.h for each
# NAME.fbs. SCHEMAS lists the schemas that they include, too.
function(ferry_schema_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SCHEMAS;INCLUDE_DIRS;FLATC_ARGS")
  if(NOT arg_SCHEMAS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: ferry_schema_library(${name} SCHEMAS <file>... "
      "[INCLUDE_DIRS <dir>...] [FLATC_ARGS <flag>...])")
  endif()
  if(NOT TARGET ferry::command)
    message(FATAL_ERROR "ferry_schema_library needs the ferry command. Configure Ferry with GCC 16, "
      "where CMake finds FlatBuffers and CLI11.")
  endif()
  find_package(flatbuffers CONFIG REQUIRED)
  if(NOT arg_FLATC_ARGS)
    set(arg_FLATC_ARGS --cpp --gen-object-api --gen-mutable)
  endif()

  set(out ${CMAKE_CURRENT_BINARY_DIR}/${name}_headers)
  set(headers "")
  set(args -o ${out})
  foreach(dir IN LISTS arg_INCLUDE_DIRS)
    list(APPEND args -I ${dir})
  endforeach()
  foreach(schema IN LISTS arg_SCHEMAS)
    cmake_path(GET schema STEM LAST_ONLY stem)
    list(APPEND headers
      ${out}/${stem}_ferry.h ${out}/${stem}_ferry_objects.h ${out}/${stem}_generated.h)
  endforeach()

  add_custom_command(
    OUTPUT ${headers}
    COMMAND ferry::command gen --skip-includes ${args} ${arg_SCHEMAS}
    COMMAND flatbuffers::flatc ${arg_FLATC_ARGS} ${args} ${arg_SCHEMAS}
    DEPENDS ferry::command ${arg_SCHEMAS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_library(${name} INTERFACE ${headers})
  target_include_directories(${name} INTERFACE ${out})
  target_link_libraries(${name} INTERFACE ferry::schema)
endfunction()
