# The engine never prints, so the progress line is a library apart, which Lua loads on a terminal.
add_library(striate-progress MODULE line.c wording.c)
target_link_libraries(striate-progress PRIVATE striate m)
# Its thread runs until the process ends.
target_link_options(striate-progress PRIVATE LINKER:-z,nodelete)
add_dependencies(striate-command striate-progress)
