include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(vx_client OBJECT ${sources})
target_include_directories(vx_client PUBLIC include)
target_link_libraries(vx_client
  PRIVATE vx_sync vx_files PkgConfig::lws PkgConfig::crypto PkgConfig::deflate ${UNISTRING_LIBRARY})

add_library(libvoxsync SHARED)
target_link_libraries(libvoxsync PRIVATE vx_client)
target_link_options(libvoxsync PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(libvoxsync PROPERTIES
  EXPORT_NAME voxsync VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# One archive with all that it needs of this project, and the names of the system's libraries.
set(system_libraries websockets crypto deflate jansson unistring m)
add_library(libvoxsync_static STATIC
  $<TARGET_OBJECTS:vx_client> $<TARGET_OBJECTS:vx_sync> $<TARGET_OBJECTS:vx_doc>
  $<TARGET_OBJECTS:vx_files>)
target_link_libraries(libvoxsync_static INTERFACE ${system_libraries})
set_target_properties(libvoxsync_static PROPERTIES EXPORT_NAME voxsync_static)

foreach(library libvoxsync libvoxsync_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME voxsync)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

list(JOIN system_libraries " -l" private_libraries)
file(RELATIVE_PATH from_lib_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(voxsync.pc.in voxsync.pc @ONLY)
write_basic_package_version_file(voxsync-config-version.cmake COMPATIBILITY SameMinorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voxsync)
install(TARGETS libvoxsync libvoxsync_static EXPORT voxsync)
install(FILES include/voxsync.h TYPE INCLUDE)
install(EXPORT voxsync NAMESPACE voxsync:: FILE voxsync-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/voxsync-config-version.cmake
  DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/voxsync.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
