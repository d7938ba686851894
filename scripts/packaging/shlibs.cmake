# Run by CPack before dpkg-shlibdeps, which would let any build of OpenBLAS do.
find_program(shlibdeps dpkg-shlibdeps REQUIRED) # without it, CPack leaves the libraries out
file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/main/debian/shlibs.local
     "libopenblas 0 libopenblas0-openmp\n")
