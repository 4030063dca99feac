# The .deb: what Debian wants otherwise than a plain installation, and CPack's settings.
set(debian ${CMAKE_CURRENT_LIST_DIR})

install(FILES voxsyncd.env DESTINATION /etc/voxsync)
install(DIRECTORY ${share}/zsh/site-functions/ DESTINATION share/zsh/vendor-completions)
install(FILES ../LICENSE DESTINATION ${manual} RENAME copyright)
install(FILES ../CHANGELOG.md DESTINATION ${manual} RENAME changelog)
install(DIRECTORY ${share}/man DESTINATION share)
install(CODE [[
  set(share "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share")
  file(GLOB pages "${share}/man/*/*" "${share}/doc/voxsync/changelog")
  execute_process(COMMAND gzip -9n ${pages} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "cannot compress the man pages")
  endif()
]])

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The voxsync authors <voxsync@example.org>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server for editing voxel worlds together")
set(CPACK_PACKAGE_DESCRIPTION [[
Peers send commands over WebSockets or HTTP. The server orders and applies
them, syncs them to disk, and only then shows them to anyone.

This package has the server and its systemd service, the editor for browsers,
the command line, the JavaScript SDK, and the C library with its header.]])
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# libwebsockets loads its plugin at run time, so no tool can find that dependency.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebsockets-evlib-uv, passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst postrm prerm triggers)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/${file})
endforeach()
include(CPack)
