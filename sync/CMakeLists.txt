file(GLOB sources CONFIGURE_DEPENDS *.c replica/*.c)
vx_add_folder(sync ${sources})
target_link_libraries(vx_sync
  PUBLIC vx_doc
  PRIVATE PkgConfig::jansson PkgConfig::crypto PkgConfig::png ${UNISTRING_LIBRARY})
