twohop_library(twohop_store
  SOURCES counter.c disk_reserve.c identity.c key.c lmdb_damage.c lmdb_growth.c lmdb_store.c memory_store.c
    record.c seal.c store.c
    postgres/cache.c postgres/connection.c postgres/control.c postgres/dial.c postgres/rows.c
    postgres/schema.c postgres/skip_list.c postgres/standby.c postgres/store.c postgres/tenure.c
  USES twohop_assembly twohop_base twohop_formats PkgConfig::lmdb PkgConfig::pq PkgConfig::xxhash)
