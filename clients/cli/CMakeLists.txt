file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxsync ${sources})
# It holds the library's code, so that the program can be copied alone.
target_link_libraries(voxsync PRIVATE vx_client vx_formats PkgConfig::jansson ${UNISTRING_LIBRARY})
target_compile_definitions(voxsync PRIVATE DEFAULT_DATA="${VOXSYNC_DEFAULT_DATA}")
