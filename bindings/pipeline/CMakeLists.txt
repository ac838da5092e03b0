twohop_library(twohop_cipher SOURCES cipher.c USES twohop_base PkgConfig::sodium)

# An object library, so that its one public symbol reaches the library that workers load.
add_library(twohop_pipeline OBJECT
    csv_header.c csv_joins.c csv_reader.c csv_rows.c csv_writer.c draft.c encoding.c gzip.c
    json_reader.c json_writer.c numbers.c pipeline.c times.c values.c xml_reader.c xml_records.c
    xml_writer.c)
target_link_libraries(twohop_pipeline PUBLIC
    twohop_cipher twohop_schema PkgConfig::xml PkgConfig::zlib ${TWOHOP_LIBCSV})

add_library(twohop-pipelines MODULE)
target_link_libraries(twohop-pipelines PRIVATE twohop_pipeline)
set_target_properties(twohop-pipelines PROPERTIES
    OUTPUT_NAME pipelines PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TWOHOP_HELPER_DIR})
add_dependencies(twohop-worker twohop-pipelines)
install(TARGETS twohop-pipelines DESTINATION ${TWOHOP_HELPER_DIR})
