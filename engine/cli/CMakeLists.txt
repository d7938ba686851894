pkg_check_modules(COMMAND REQUIRED IMPORTED_TARGET luajit libedit)

add_executable(striate-command main.c interrupt.c line_editor.c terminal.c)
set_target_properties(striate-command PROPERTIES OUTPUT_NAME striate)
target_link_libraries(striate-command PRIVATE striate PkgConfig::COMMAND)

# The command finds the Lua package from its own place.
set(package_folder ${PROJECT_SOURCE_DIR}/lua)
cmake_path(RELATIVE_PATH package_folder BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_compile_definitions(striate-command PRIVATE PACKAGE_FOLDER="${package_folder}")
