# These stand apart, so that a worker needs neither libprotobuf nor C++.
twohop_library(twohop_payload
    SOURCES answer.c payload.c reports.c terms.c wire_headers.c
    USES twohop_base twohop_formats)
twohop_library(twohop_schema
    SOURCES difference.c evolution.c field_names.c json.c json_walk.c key_field.c masking.c
            service.c template.c
            reflection/edits.cc reflection/json_mapping.cc reflection/paths.cc reflection/types.cc
    USES twohop_payload PkgConfig::protobuf PkgConfig::jansson)
