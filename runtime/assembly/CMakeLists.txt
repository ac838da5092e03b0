twohop_library(twohop_assembly
    SOURCES assembly.c components.c destinations.c environment.c exports.c findings.c
            http_import.c imports.c listen.c module.c plan.c properties.c reach.c recovery.c watches.c settings.c wires.c
            yaml_tree.c
    USES twohop_schema twohop_formats PkgConfig::yaml)
