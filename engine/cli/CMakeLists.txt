pkg_check_modules(COMMAND REQUIRED IMPORTED_TARGET luajit libedit)
file(GLOB command_sources CONFIGURE_DEPENDS *.c)

# The command finds Lua modules from its own place: the package in one folder, and in the other
# those that were built on this machine.
function(add_command target package_folder built_folder)
  add_executable(${target} ${command_sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME striate)
  target_link_libraries(${target} PRIVATE striate PkgConfig::COMMAND)
  target_compile_definitions(${target} PRIVATE PACKAGE_FOLDER="${package_folder}"
                                               BUILT_FOLDER="${built_folder}")
endfunction()

set(way_to_package ${PROJECT_SOURCE_DIR}/lua)
cmake_path(RELATIVE_PATH way_to_package BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_command(striate-command ${way_to_package} lua)

installed_path(way_to_package ${CMAKE_INSTALL_BINDIR} ${lua_destination})
installed_path(way_to_rocks ${CMAKE_INSTALL_BINDIR} lib/lua/5.1)
installed_path(way_to_engine ${CMAKE_INSTALL_BINDIR} ${engine_destination})
add_command(installed-command ${way_to_package} ${way_to_rocks})
set_target_properties(installed-command PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/installed
  INSTALL_RPATH $ORIGIN/${way_to_engine})
add_dependencies(cpu installed-command)
install(TARGETS installed-command)
