# The Debian packages that CPack makes: striate, and striate-cuda and striate-mpi if the build has
# those plug-ins.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "none (a local build)" CACHE STRING "The Debian package's maintainer")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS # whatever the umask
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS) # else a lone component loses its settings
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME striate)
set(CPACK_DEBIAN_MAIN_DESCRIPTION
    "An engine for stereo HMAX, classic HMAX and perceptual manifolds, scripted in
LuaJIT. It has the striate command, the Lua package, the C library with its
headers, the examples and the manual.")
string(JOIN ", " CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS
       luajit lua-argparse lua-cjson lua-filesystem
       "gnuplot-nox | gnuplot" libpangocairo-1.0-0 fonts-urw-base35 fonts-dejavu-core)
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON) # adds the libraries that are linked
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/shlibs.cmake)

# CUDA comes from many places other than apt, so no package of it is asked for.
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The plug-in for NVIDIA cards. It needs their driver and cuBLAS.")
set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "striate (= ${PROJECT_VERSION}), libstdc++6")

set(CPACK_DEBIAN_MPI_DESCRIPTION "The plug-in for striate --mpi, which shares work among machines.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "striate (= ${PROJECT_VERSION}), libopenmpi3, openmpi-bin")

include(CPack)
