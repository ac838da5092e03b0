# Writes files.c, as files.h declares it, from admin.descriptors and the PAGES below ROOT.
function(append_array name path)
    file(READ ${path} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    set(text "${text}static const uint8_t ${name}[] = {${bytes}};\n" PARENT_SCOPE)
endfunction()

set(text "#include \"bindings/console/files.h\"\n")
append_array(descriptors admin.descriptors)
set(entries)
foreach(page IN LISTS PAGES)
    string(MAKE_C_IDENTIFIER "page_${page}" name)
    append_array(${name} ${ROOT}/${page})
    string(APPEND entries "    {\"/${page}\", {${name}, sizeof ${name}}},\n")
endforeach()
file(WRITE files.c "${text}"
     "const hop_bytes hop_admin_descriptors = {descriptors, sizeof descriptors};\n"
     "const hop_console_file hop_console_files[] = {\n${entries}    {0},\n};\n")
