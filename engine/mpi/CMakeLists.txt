# The plug-in for MPI, libstriate-mpi.so. Only `striate --mpi` opens it, so nothing else needs MPI.

# Debian's mpicc comes with mpirun, even without the headers, and FindMPI then stops the whole build.
find_program(wrapper mpicc NO_CACHE)
if(wrapper AND NOT MPI_C_COMPILER)
  execute_process(COMMAND ${wrapper} -E -include mpi.h -x c /dev/null
                  RESULT_VARIABLE lacks_headers OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT lacks_headers)
  find_package(MPI 3 COMPONENTS C)
endif()
if(NOT MPI_C_FOUND)
  message(STATUS "No MPI was found, so this build has no MPI plug-in: see docs/cluster.md")
  return()
endif()

add_library(striate-mpi MODULE cores.c ranks.c)
target_include_directories(striate-mpi PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(striate-mpi PRIVATE striate MPI::MPI_C)
target_link_options(striate-mpi PRIVATE LINKER:-z,nodelete) # MPI has threads and exit handlers
add_dependencies(striate-command striate-mpi)

install(TARGETS striate-mpi LIBRARY DESTINATION ${engine_destination} COMPONENT mpi)
