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
