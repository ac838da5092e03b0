twohop_library(twohop_store
    SOURCES counter.c identity.c key.c lmdb_store.c memory_store.c record.c store.c
    USES twohop_base twohop_formats PkgConfig::lmdb)
