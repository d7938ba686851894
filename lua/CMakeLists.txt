# The header is the binding: the module striate.build holds its declarations for LuaJIT's FFI.
set(include_directory ${PROJECT_SOURCE_DIR}/engine/include)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${include_directory}/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P -DST_FFI ${include_directory}/striate.h
                OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)
configure_file(build.lua.in striate/build.lua @ONLY)
