# Builds and installs the libraries and the ferry command. Tests, examples and benchmarks use Bazel.
cmake_minimum_required(VERSION 3.25)

file(STRINGS MODULE.bazel version REGEX "^    version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(ferry VERSION ${version} LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(tools/cmake/ferry-dependencies.cmake)
include(tools/cmake/ferry-schema.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)

# Gives a target its public name, ferry::<name>, and installs it. Inside another project it is
# built only if used, and not installed.
function(ferry_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} EXPORT ferry-${name}-targets)
    install(EXPORT ferry-${name}-targets NAMESPACE ferry:: DESTINATION ${package_dir})
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

function(ferry_library target name)
  add_library(${target} STATIC ${ARGN})
  add_library(ferry::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  ferry_export(${target} ${name})
endfunction()

# ferry::<part> is the folder src/ferry/<part>, on top of the core and the given libraries.
function(ferry_part part)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/ferry/${part}/*.cc)
  ferry_library(ferry_${part} ${part} ${sources})
  target_link_libraries(ferry_${part} PUBLIC ferry ${ARGN})
  message(STATUS "Ferry: ferry::${part} is available")
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/ferry/*.cc)
list(FILTER sources EXCLUDE REGEX "^src/ferry/(cuda|file|schema)/")
ferry_library(ferry ferry ${sources})
target_compile_features(ferry PUBLIC cxx_std_20)
target_link_libraries(ferry PRIVATE OpenMP::OpenMP_CXX)
target_include_directories(ferry PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(ferry_cuda_FOUND)
  # The runtime is the one that the user's target asks for, so that a program never has two.
  set(shared $<STREQUAL:$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,SHARED>)
  ferry_part(cuda $<IF:${shared},CUDA::cudart,CUDA::cudart_static> ${CMAKE_DL_LIBS})
endif()
if(ferry_file_FOUND)
  ferry_part(file PkgConfig::ferry_xxhash)
endif()
if(ferry_schema_FOUND)
  ferry_part(schema flatbuffers::flatbuffers)
  find_package(CLI11 CONFIG QUIET)
  find_package(nlohmann_json CONFIG QUIET)
endif()

if(ferry_schema_FOUND AND CLI11_FOUND AND nlohmann_json_FOUND)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS tools/ferry/*.cc)
  add_executable(ferry_command ${sources})
  add_executable(ferry::command ALIAS ferry_command)
  set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
  target_include_directories(ferry_command PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(ferry_command PRIVATE
    ferry_schema CLI11::CLI11 nlohmann_json::nlohmann_json $<TARGET_NAME_IF_EXISTS:ferry_file>)
  ferry_export(ferry_command command)
  message(STATUS "Ferry: the ferry command is available")
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/install.cmake)
endif()
