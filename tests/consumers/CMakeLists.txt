# A downstream project. test_cmake.sh builds it outside the checkout.
cmake_minimum_required(VERSION 4.4)
set(CMAKE_CUDA_ARCHITECTURES 75)
project(app LANGUAGES CXX CUDA)

if(FERRY_ARCHIVE)
  include(FetchContent)
  FetchContent_Declare(ferry URL ${FERRY_ARCHIVE} URL_HASH SHA256=${FERRY_SHA256})
  FetchContent_MakeAvailable(ferry)
else()
  find_package(ferry 0.1 REQUIRED COMPONENTS cuda file schema)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)

add_executable(core core.cc)
target_link_libraries(core PRIVATE ferry::ferry)

add_executable(kernel kernel.cu)
target_link_libraries(kernel PRIVATE ferry::cuda)

add_executable(transfer transfer.cc)
set_target_properties(transfer PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_link_libraries(transfer PRIVATE ferry::cuda)

if(NOT FERRY_ARCHIVE)
  ferry_schema_library(track SCHEMAS track.fbs)
  add_executable(schema schema.cc)
  target_link_libraries(schema PRIVATE track)
endif()
