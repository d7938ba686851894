# Installs the engine, its headers and the manual. The command, the Lua package and the CUDA plug-in
# have their rules where they are built.

function(install_libraries folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      install(TARGETS ${target} LIBRARY DESTINATION ${engine_destination})
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    install_libraries(${subfolder})
  endforeach()
endfunction()

install_libraries(engine)
install(DIRECTORY engine/include/ TYPE INCLUDE)

set(pkgconfig_destination ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
installed_path(way_to_engine ${pkgconfig_destination} ${engine_destination})
installed_path(way_to_headers ${pkgconfig_destination} ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/striate.pc.in installed/striate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed/striate.pc DESTINATION ${pkgconfig_destination})

# They lie as in the repository, so that the links between them hold.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
