# For tests only: docs/development.md says how each is used.
add_library(faults MODULE allocations.c named_files.c)
target_compile_options(faults PRIVATE -fno-sanitize=all) # it runs before they are set up
target_link_options(faults PRIVATE -fno-sanitize=all)
add_dependencies(striate-command faults) # so that its specs cannot be left out

if(STRIATE_SANITIZE_THREADS)
  target_sources(striate-command PRIVATE openmp_order.c)
endif()

# This only tells the linter how to read these two.
add_library(only-linted OBJECT EXCLUDE_FROM_ALL fuzz.c openmp_order.c)
pkg_check_modules(FUZZED REQUIRED IMPORTED_TARGET luajit matio)
target_include_directories(only-linted PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(only-linted PRIVATE striate PkgConfig::FUZZED)
