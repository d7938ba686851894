# Where things are installed. They find one another by relative paths, so the prefix may be chosen
# at any time, and an installed tree may be moved.

# Left to itself, GNUInstallDirs would make this depend on the prefix at the time of configuring.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Libraries, below the prefix")
include(GNUInstallDirs)

# The engine has a folder of its own, since it opens the plug-ins that lie beside it.
set(engine_destination ${CMAKE_INSTALL_LIBDIR}/striate)
set(lua_destination ${CMAKE_INSTALL_DATADIR}/lua/5.1)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

# Sets `result` to the way from one destination to another.
function(installed_path result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE ${result})
  return(PROPAGATE ${result})
endfunction()
