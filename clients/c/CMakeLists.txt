file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(vx_client OBJECT ${sources})
target_include_directories(vx_client PUBLIC include)
target_link_libraries(vx_client PRIVATE vx_sync PkgConfig::lws PkgConfig::crypto ${UNISTRING_LIBRARY})

add_library(libvoxsync SHARED)
target_link_libraries(libvoxsync PRIVATE vx_client)
target_include_directories(libvoxsync INTERFACE include)
target_link_options(libvoxsync PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(libvoxsync PROPERTIES
  OUTPUT_NAME voxsync VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
