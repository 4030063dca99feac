file(GLOB sources CONFIGURE_DEPENDS *.c)
vx_add_folder(storage ${sources})
target_link_libraries(vx_storage
  PUBLIC vx_doc
  PRIVATE PkgConfig::sqlite PkgConfig::zlib PkgConfig::deflate PkgConfig::crypto Threads::Threads)
