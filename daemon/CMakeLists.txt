file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
vx_add_folder(daemon ${sources})
target_link_libraries(vx_daemon PUBLIC
  vx_sync vx_storage PkgConfig::lws PkgConfig::uv PkgConfig::jwt PkgConfig::jansson
  PkgConfig::ssl PkgConfig::crypto Threads::Threads)
target_compile_definitions(vx_daemon PRIVATE DEFAULT_DATA="${VOXSYNC_DEFAULT_DATA}")

add_executable(voxsyncd main.c)
target_link_libraries(voxsyncd PRIVATE vx_daemon)
