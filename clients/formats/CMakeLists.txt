file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
vx_add_folder(formats ${sources})
target_link_libraries(vx_formats
  PUBLIC vx_doc vx_client
  PRIVATE vx_sync vx_files Threads::Threads PkgConfig::deflate PkgConfig::lz4 PkgConfig::zlib PkgConfig::xxhash
    PkgConfig::jansson PkgConfig::png PkgConfig::crypto ${UNISTRING_LIBRARY})
