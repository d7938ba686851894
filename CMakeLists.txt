cmake_minimum_required(VERSION 4.4)
project(striate VERSION 0.2.0 DESCRIPTION "Hierarchical models of vision" LANGUAGES C)

if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Striate needs GCC 16 or later, and ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Remove "
                      "${PROJECT_BINARY_DIR}, and name another compiler in CC.")
endif()

option(STRIATE_WERROR "Treat compiler warnings as errors" OFF)
option(STRIATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(STRIATE_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(STRIATE_CUDA "Build the CUDA plug-in if nvcc is found" ON)
option(STRIATE_MPI "Build the MPI plug-in if MPI is found" ON)
option(STRIATE_CUDA_SHIM "Build the CUDA plug-in for the host instead, to test it with no GPU" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${STRIATE_WERROR})
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH $ORIGIN) # so that a built or installed tree can be moved
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # keeps the OpenMP build of OpenBLAS
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--enable-new-dtags) # LD_LIBRARY_PATH comes first

# These reach the host's compilers; cuda/ gives nvcc its own. Strict C turns fused multiply-adds
# off unless they are asked for.
set(host_options -Wall -Wextra -Wshadow -Wvla -ffp-contract=fast -fno-math-errno)
if(STRIATE_SANITIZE)
  list(APPEND host_options -fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
elseif(STRIATE_SANITIZE_THREADS)
  list(APPEND host_options -fsanitize=thread -g1)
  add_link_options(-fsanitize=thread)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

find_package(PkgConfig REQUIRED)
# Debian would choose OpenBLAS's pthread build, whose threads compete with OpenMP's.
set(ENV{PKG_CONFIG_PATH}
    "$ENV{PKG_CONFIG_PATH}:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp/pkgconfig")
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas)

include(scripts/packaging/layout.cmake)
add_subdirectory(engine)
add_subdirectory(lua)
add_subdirectory(spec/faults)

if(STRIATE_MPI)
  add_subdirectory(engine/mpi) # from here, as it has a package of its own
endif()

if(STRIATE_CUDA_SHIM)
  enable_language(CXX)
  add_subdirectory(spec/shim)
elseif(STRIATE_CUDA)
  # A compiler that is found may still refuse this GCC, and the CPU's build must not fail for that.
  include(CheckLanguage)
  set(ENV{PATH} "$ENV{PATH}:$ENV{CUDA_PATH}/bin:/usr/local/cuda/bin")
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    add_subdirectory(cuda)
  else()
    unset(CMAKE_CUDA_COMPILER CACHE) # to look again next time
    message(STATUS "No working nvcc was found, so this build has no CUDA plug-in: see docs/gpu.md")
  endif()
endif()

include(scripts/packaging/install.cmake)
include(scripts/packaging/debian.cmake)
