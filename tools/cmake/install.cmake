# Installs the headers, the CMake package and the pkg-config files. The install can be moved.

install(DIRECTORY src/ferry TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES LICENSE TYPE DOC)

write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY SameMinorVersion)
file(GLOB package_files ${CMAKE_CURRENT_LIST_DIR}/ferry-*.cmake)
install(FILES ${package_files} ${PROJECT_BINARY_DIR}/ferry-config-version.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH pc_include_dir
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(ferry_install_pc name requires libs)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ferry.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The OpenMP runtime is named as a library, because nvcc rejects -fopenmp.
list(TRANSFORM OpenMP_CXX_LIB_NAMES PREPEND -l OUTPUT_VARIABLE openmp)
list(JOIN openmp " " openmp)
ferry_install_pc(ferry "" "-lferry ${openmp}")
if(TARGET ferry_cuda)
  ferry_install_pc(ferry-cuda ferry "-lferry_cuda -ldl")
endif()
