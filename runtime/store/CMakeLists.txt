twohop_library(twohop_store
  SOURCES counter.c disk_reserve.c identity.c key.c lmdb_damage.c lmdb_growth.c lmdb_store.c memory_store.c
    record.c seal.c store.c
  USES twohop_base twohop_formats PkgConfig::lmdb PkgConfig::xxhash)
