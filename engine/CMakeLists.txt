find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(SOLVERS REQUIRED IMPORTED_TARGET lapacke)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET libpng libjpeg libexif libzip libutf8proc
                  libxxhash)
find_library(CSV_LIBRARY csv REQUIRED) # has no pkg-config file
pkg_check_modules(MAT REQUIRED IMPORTED_TARGET matio zlib)
pkg_check_modules(MORE_FORMATS REQUIRED IMPORTED_TARGET libtiff-4>=4.5 netpbm stb)

file(GLOB library_sources CONFIGURE_DEPENDS
     core/*.c tensor/*.c layers/*.c plan/*.c learn/*.c io/*.c data/*.c stimuli/*.c)
add_library(striate SHARED ${library_sources})
target_include_directories(striate PUBLIC include PRIVATE .)
target_compile_definitions(striate PRIVATE STRIATE_VERSION="${PROJECT_VERSION}")
target_compile_options(striate PRIVATE -fno-semantic-interposition)
target_link_libraries(striate PRIVATE OpenMP::OpenMP_C PkgConfig::BLAS PkgConfig::SOLVERS
                                      PkgConfig::FORMATS ${CSV_LIBRARY} m ${CMAKE_DL_LIBS})
# LuaJIT unloads libraries at exit, while OpenMP's threads still run.
target_link_options(striate PRIVATE LINKER:-z,nodelete)

add_custom_target(cpu) # all but the CUDA plug-in

# The CPU kernels are one source, built as a back-end plug-in for each instruction set.
file(GLOB cpu_sources CONFIGURE_DEPENDS cpu/*.c kernels/*.c)
function(add_cpu_backend level)
  add_library(striate-${level} MODULE ${cpu_sources})
  set_target_properties(striate-${level} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(striate-${level} PRIVATE .)
  target_compile_options(striate-${level} PRIVATE ${ARGN})
  target_link_libraries(striate-${level} PRIVATE striate PkgConfig::BLAS PkgConfig::SOLVERS m)
  add_dependencies(cpu striate-${level})
endfunction()

add_cpu_backend(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_backend(avx2 -march=x86-64-v3)
  add_cpu_backend(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

# matio brings HDF5 and curl, which take longer to load than all the rest.
file(GLOB mat_sources CONFIGURE_DEPENDS io/mat/*.c)
add_library(striate-mat MODULE ${mat_sources})
set_target_properties(striate-mat PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(striate-mat PRIVATE .)
target_link_libraries(striate-mat PRIVATE striate PkgConfig::MAT)
add_dependencies(cpu striate-mat)

# libtiff brings a library for each of its compressions.
file(GLOB formats_sources CONFIGURE_DEPENDS io/formats/*.c)
add_library(striate-formats MODULE ${formats_sources})
set_target_properties(striate-formats PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(striate-formats PRIVATE .)
target_link_libraries(striate-formats PRIVATE striate PkgConfig::MORE_FORMATS)

add_subdirectory(cli)
add_dependencies(striate-command striate-mat striate-formats)
add_subdirectory(progress)
add_dependencies(cpu striate-command)
