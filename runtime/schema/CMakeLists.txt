# These stand apart, so that a worker needs neither libprotobuf nor C++.
twohop_library(twohop_payload
    SOURCES answer.c payload.c reports.c terms.c wire_headers.c
    USES twohop_base twohop_formats)
twohop_library(twohop_schema
    SOURCES difference.c evolution.c field_names.c json.c json_walk.c key_field.c masking.c
            schema.cc service.c template.c
    USES twohop_payload PkgConfig::protobuf PkgConfig::jansson)
