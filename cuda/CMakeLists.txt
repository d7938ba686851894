# The CUDA back end, libstriate-cuda.so. It holds the CUDA runtime, which looks for a driver only
# when first called, so one build runs with or without one.
cmake_minimum_required(VERSION 3.20)
project(striate-cuda LANGUAGES C)

# A machine with only a bundle (see scripts/gpu-check) builds this folder on its own.
if(NOT TARGET striate)
  add_library(striate SHARED IMPORTED)
  set_target_properties(striate PROPERTIES
    IMPORTED_LOCATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libstriate.so)
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90) # machine code up to sm_90, and PTX beyond
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12.1 REQUIRED)

set(engine ${CMAKE_CURRENT_SOURCE_DIR}/../engine)
file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu ${engine}/kernels/*.c)
add_library(striate-cuda MODULE ${cuda_sources})
set_target_properties(striate-cuda PROPERTIES
  CUDA_STANDARD 17
  CUDA_RUNTIME_LIBRARY Static
  C_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(striate-cuda PRIVATE ${engine} ${engine}/include)
target_link_libraries(striate-cuda PRIVATE striate CUDA::cublas)

set(nvcc_options --default-stream=per-thread --generate-line-info --threads=0
                 -Xcompiler=-Wall,-Wextra,-Wshadow,-Wvla,-Wno-missing-field-initializers
                 -Xptxas=--warn-on-spills)
if(STRIATE_WERROR) # a spill of registers too
  list(APPEND nvcc_options --Werror=all-warnings)
endif()
target_compile_options(striate-cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
