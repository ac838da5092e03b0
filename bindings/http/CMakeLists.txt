twohop_library(twohop_http
    SOURCES background.c connections.c daemon.c open_request.c openapi.c openapi_types.c requests.c
            responses.c server.c
    USES twohop_host twohop_types PkgConfig::microhttpd PkgConfig::sodium Threads::Threads)
twohop_import_binding(http
    SOURCES import.c import_answer.c import_url.c
    USES twohop_schema PkgConfig::curl)
