# The CUDA plug-in's own sources, compiled for the host against a stand-in for CUDA. For tests only:
# docs/gpu.md says what it catches and what it misses.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(cuda ${PROJECT_SOURCE_DIR}/cuda)
set(engine ${PROJECT_SOURCE_DIR}/engine)
include_directories(include ${cuda} ${engine})

# The shim has guard pages in place of AddressSanitizer, which cannot follow its fibers.
add_compile_options(-march=native -O2 -g1 -fno-strict-aliasing -fcf-protection=none
                    -fno-sanitize=address -Wno-unknown-pragmas -Wno-missing-field-initializers)

file(GLOB kernel_sources CONFIGURE_DEPENDS ${cuda}/*.cu)
set_source_files_properties(${kernel_sources} planted.cu PROPERTIES LANGUAGE CXX)

# A module's thread-local storage serves as its shared memory and is overwritten at each launch, so
# the sources that have thread-local variables of their own go in the library.
set(runtime_sources ${cuda}/blas.cu ${cuda}/heap.cu ${cuda}/runtime.cu)
list(REMOVE_ITEM kernel_sources ${runtime_sources})
file(GLOB shim_sources CONFIGURE_DEPENDS *.cpp)
add_library(striate-shim SHARED ${shim_sources} ${runtime_sources})
target_link_libraries(striate-shim PUBLIC striate PRIVATE PkgConfig::BLAS ${CMAKE_DL_LIBS})
target_link_options(striate-shim PRIVATE LINKER:-z,nodelete)

function(add_shim_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE striate-shim)
  # The compiler checks indices and alignment, and faults.cpp takes its reports.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=bounds,alignment;-fno-sanitize-recover=all>")
  target_link_options(${name} PRIVATE LINKER:--wrap=__ubsan_handle_out_of_bounds_abort
                                      LINKER:--wrap=__ubsan_handle_type_mismatch_v1_abort
                                      LINKER:--no-undefined)
endfunction()

file(GLOB table_sources CONFIGURE_DEPENDS ${engine}/kernels/*.c)
add_shim_module(striate-cuda ${kernel_sources} ${table_sources})
add_shim_module(striate-planted planted.cu)
add_dependencies(striate-cuda striate-planted) # so that its specs cannot be left out
