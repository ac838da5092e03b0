set(entries)
foreach(name CMakeLists.txt module.yaml NAME.proto NAME.c NAME_test.c .gitignore)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.in)
    file(READ ${name}.in digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    string(APPEND entries "    {\"${name}\", (const char[]){${bytes}0}},\n")
endforeach()
file(CONFIGURE OUTPUT template.c @ONLY CONTENT [[
#include "bindings/cli/template/template.h"

const hop_template_file hop_template[] = {
@entries@    {0},
};
]])
twohop_library(twohop_template SOURCES ${CMAKE_CURRENT_BINARY_DIR}/template.c)
