set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The twohop authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "reliable services in plain C")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Handlers are C functions behind protobuf interfaces, and asynchronous calls
between them are durable messages. When a handler fails, crashes or hangs, its
message is retried, and in the end an operator can edit and resubmit it.

This package runs modules, and has the headers and the generator to build them.]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# The libraries are found from the programs. The rest is what twohop's own files run, read or
# include: libprotobuf-dev has the .proto files of the well-known types.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS adduser ca-certificates tzdata libprotobuf-c-dev
       libprotobuf-dev protobuf-c-compiler protobuf-compiler pkg-config)
# A machine that only runs modules can do without these. <twohop/postgres.h> includes the header of
# libpq, `twohop debug` runs gdb, and a demo of the samples runs curl.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "cmake (>= 3.24), gcc | c-compiler, libc6-dev, make, libpq-dev, gdb, curl")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, valgrind")

set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
# CPack can write this too, but then warns of each library that only workers load.
configure_file(shlibs.in shlibs @ONLY)
list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
include(CPack)
