file(GLOB sources CONFIGURE_DEPENDS *.c)
vx_add_folder(doc ${sources})
# Both are used as headers alone, so that this folder also compiles to WebAssembly.
target_include_directories(vx_doc SYSTEM PUBLIC
  ${msgpack_INCLUDE_DIRS} ${xxhash_INCLUDE_DIRS} ${UTHASH_INCLUDE_DIR})
target_compile_definitions(vx_doc PUBLIC XXH_INLINE_ALL HASH_NONFATAL_OOM=1)
target_link_libraries(vx_doc PUBLIC m)
