# Finds what Ferry's libraries need, for its own build and for find_package(ferry) alike.
# Sets ferry_<part>_FOUND for each optional part.

find_package(OpenMP REQUIRED COMPONENTS CXX)

find_package(CUDAToolkit 12.4 QUIET)
set(ferry_cuda_FOUND ${CUDAToolkit_FOUND})

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(ferry_xxhash QUIET IMPORTED_TARGET libxxhash>=0.8)
endif()
set(ferry_file_FOUND ${ferry_xxhash_FOUND})

find_package(flatbuffers CONFIG QUIET)
set(ferry_schema_FOUND ${flatbuffers_FOUND})

# Debian 12 has CMake 3.25.1, the last release that does not know nvcc's flag for C++20.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
