# The clients may link files.c, and see its header alone.
add_library(vx_files STATIC files.c)
set(headers ${PROJECT_BINARY_DIR}/include/files)
file(MAKE_DIRECTORY ${headers}/storage)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/files.h ${headers}/storage/files.h SYMBOLIC)
target_include_directories(vx_files PUBLIC ${headers})
target_link_libraries(vx_files PUBLIC vx_doc)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/files.c)
vx_add_folder(storage ${sources})
target_link_libraries(vx_storage
  PUBLIC vx_doc vx_files
  PRIVATE PkgConfig::sqlite PkgConfig::zlib PkgConfig::deflate PkgConfig::crypto Threads::Threads)
