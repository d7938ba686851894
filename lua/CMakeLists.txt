# The header is the binding: the module striate.build holds its declarations for LuaJIT's FFI.
set(include_directory ${PROJECT_SOURCE_DIR}/engine/include)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS ${include_directory}/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P -DST_FFI ${include_directory}/striate.h
                OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)

set(way_to_engine ../..)
configure_file(build.lua.in striate/build.lua @ONLY)
installed_path(way_to_engine ${lua_destination}/striate ${engine_destination})
configure_file(build.lua.in ${PROJECT_BINARY_DIR}/installed/build.lua @ONLY)

# Options are declared at run time, so editors are given them in a file of annotations.
set(annotations ${CMAKE_CURRENT_BINARY_DIR}/striate/annotations.lua)
set(annotate ${PROJECT_SOURCE_DIR}/scripts/packaging/annotate.lua)
file(GLOB_RECURSE lua_sources CONFIGURE_DEPENDS striate/*.lua)
add_custom_command(OUTPUT ${annotations}
  COMMAND ${CMAKE_COMMAND} -E env --unset=STRIATE_DEVICE --unset=STRIATE_THREADS
          $<TARGET_FILE:striate-command> ${annotate} ${annotations}
  DEPENDS ${annotate} ${lua_sources} VERBATIM)
add_custom_target(annotations ALL DEPENDS ${annotations})
add_dependencies(cpu annotations)

install(DIRECTORY striate DESTINATION ${lua_destination})
install(FILES ${PROJECT_BINARY_DIR}/installed/build.lua ${annotations}
        DESTINATION ${lua_destination}/striate)
