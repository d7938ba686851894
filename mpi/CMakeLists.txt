# The plug-in for MPI, libstriate-mpi.so. Only `striate --mpi` opens it, so nothing else needs MPI.
add_library(striate-mpi MODULE cores.c ranks.c)
target_include_directories(striate-mpi PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(striate-mpi PRIVATE striate MPI::MPI_C)
target_link_options(striate-mpi PRIVATE LINKER:-z,nodelete) # MPI has threads and exit handlers
add_dependencies(striate-command striate-mpi)

install(TARGETS striate-mpi LIBRARY DESTINATION ${engine_destination} COMPONENT mpi)
