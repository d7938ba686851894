# The CUDA back end, libstriate-cuda.so. It holds the CUDA runtime, which looks for a driver only
# when first called, so one build runs with or without one.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90) # machine code up to sm_90, and PTX beyond
endif()
enable_language(CUDA)
find_package(CUDAToolkit 13.0 REQUIRED)

set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu ${engine}/kernels/*.c)
add_library(striate-cuda MODULE ${cuda_sources})
set_target_properties(striate-cuda PROPERTIES
  CUDA_STANDARD 20 # the newest that nvcc knows
  CUDA_RUNTIME_LIBRARY Static
  C_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  INSTALL_RPATH "$ORIGIN;${CUDAToolkit_LIBRARY_DIR}")
target_include_directories(striate-cuda PRIVATE ${engine} ${engine}/include)
target_link_libraries(striate-cuda PRIVATE striate CUDA::cublas)

set(nvcc_options --default-stream=per-thread --generate-line-info --threads=0
                 -Xcompiler=-Wall,-Wextra,-Wshadow,-Wvla,-Wno-missing-field-initializers
                 -Xptxas=--warn-on-spills)
target_compile_options(striate-cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")

# Optional, because `scripts/setup --cpu` leaves it unbuilt.
install(TARGETS striate-cuda LIBRARY DESTINATION ${engine_destination} COMPONENT cuda OPTIONAL)
